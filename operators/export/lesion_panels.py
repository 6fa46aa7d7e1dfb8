"""The report's pictures: each lesion on T2w, ADC, high b and probability."""

from dataclasses import dataclass
from io import BytesIO
from math import ceil

import numpy as np
from PIL import Image
from reportlab.lib.colors import Color, white
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from .pdf_text import write
from .sector_diagram import draw_polygon
from .segments import COLOURS, Segment
from .view import TITLES, View

CAPTION, GAP, GUTTER, KEY = 12, 2, 8, 20  # In points.
PIXELS_PER_POINT = 2.5


@dataclass(frozen=True)
class Strip:
    """One slice, shown in each kind of image."""

    caption: str
    index: int
    segment: Segment | None = None


def draw_lesion_panels(
    canvas: Canvas, view: View, lesions: list[Segment], left: float, top: float, width: float, height: float
) -> None:
    """As large as the room allows. With no lesion, the middle of the gland is shown."""
    strips = [_strip(view, segment) for segment in lesions]
    strips = strips or [Strip(f"Mid-gland{_image(view, view.middle)}", view.middle)]
    names = [*view.names, "probability"]

    def size_with(columns: int) -> float:
        across = ((width + GUTTER) / columns - GUTTER + GAP) / 4 - GAP
        return min(across, (height - KEY) / ceil(len(strips) / columns) - CAPTION)

    columns = max((1, 2, 3), key=size_with)
    size = size_with(columns)
    for at, strip in enumerate(strips):
        x = left + at % columns * (width + GUTTER) / columns
        y = top - (at // columns + 1) * (size + CAPTION)
        write(canvas, x, y + size + 3, strip.caption, min(8, size / 7), bold=True, max_width=4 * size)
        for column, name in enumerate(names):
            _panel(canvas, view, strip, name, x + column * (size + GAP), y, size)
    _key(canvas, view, left, top - ceil(len(strips) / columns) * (size + CAPTION) - 12, width)


def _strip(view: View, segment: Segment) -> Strip:
    lesion = segment.lesion
    assert lesion is not None
    index = view.t2w_slices.index(lesion.t2w_slice)
    return Strip(f"{segment.label}: {lesion.sector}{_image(view, index)}", index, segment)


def _image(view: View, index: int) -> str:
    return "" if view.image_numbers[index] is None else f", T2w image {view.image_numbers[index]}"


def _panel(canvas: Canvas, view: View, strip: Strip, name: str, x: float, y: float, size: float) -> None:
    start, span = view.close_up
    whole = view.fused(strip.index) if name == "probability" else view.grey(name, strip.index)
    box = tuple(np.array([start, start, start + span, start + span]) * whole.width)
    pixels = round(size * PIXELS_PER_POINT)
    encoded = BytesIO()
    whole.resize((pixels, pixels), Image.Resampling.BICUBIC, box).save(
        encoded, "JPEG", quality=90, subsampling=0
    )
    canvas.drawImage(ImageReader(encoded), x, y, size, size)

    def on_page(places: np.ndarray) -> np.ndarray:
        return np.array([x, y + size]) + (places - start) / span * size * np.array([1, -1])

    for segment, rings in view.outlines(strip.index):
        if segment is strip.segment or (segment.kind == "gland" and name == "probability"):
            canvas.setStrokeColor(_colour(COLOURS[segment.kind]))
            canvas.setLineWidth(0.3 + size / 400)
            for ring in rings:
                draw_polygon(canvas, on_page(ring))
    text = min(7, size / 9)
    labels = {(2, size - text - 1): TITLES.get(name, "Probability"), (2, 3): "R", (size - text - 1, 3): "L"}
    for (right, up), label in labels.items():
        canvas.setFillColorRGB(0, 0, 0)
        canvas.rect(
            x + right - 1, y + up - 0.2 * text - 0.5, len(label) * 0.6 * text + 2.5, 1.1 * text + 1, 0, 1
        )
        write(canvas, x + right, y + up, label, text, colour=white)


def _key(canvas: Canvas, view: View, left: float, y: float, width: float) -> None:
    for column, (kind, label) in enumerate(view.keys.items()):
        canvas.setFillColor(_colour(COLOURS[kind]))
        canvas.rect(left + 52 * column, y + 1.5, 12, 2, stroke=0, fill=1)
        write(canvas, left + 52 * column + 15, y, label + " (hatched)" * (kind == "not assessed"), 7)
    length = 120
    x = left + width - length - 4
    canvas.drawImage(ImageReader(view.colour_bar(128)), x, y + 1, length, 6)
    write(canvas, x - 8, y + 1, "Probability", 7, align="right")
    for tick, along in view.ticks.items():
        write(canvas, x + along * length, y - 6, f"{tick:g}", 6, align="centre")


def _colour(rgb: tuple[int, int, int]) -> Color:
    return Color(*(channel / 255 for channel in rgb))
