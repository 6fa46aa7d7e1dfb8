"""The report's pictures: each lesion on T2w, ADC, high b and probability, then the whole gland."""

from io import BytesIO
from math import ceil

import numpy as np
from PIL import Image
from reportlab.lib.colors import Color, black, white
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from .pdf_text import font, write
from .sector_diagram import draw_polygon
from .segments import COLOURS, Colour, Segment
from .view import TITLES, View

CAPTION, GAP, GUTTER, KEY = 14, 2, 8, 20  # In points.
PIXELS_PER_POINT = 2.5
MIN_PIXELS = 160  # So that a small panel can be zoomed into.
SHEET_COLUMNS, SHEET_ROWS = (6, 7), 3
FUSED = "probability"


class Panels:
    """Draws downwards from `top`, in a column of the page."""

    def __init__(self, canvas: Canvas, view: View, left: float, top: float, width: float) -> None:
        self.canvas, self.view, self.left, self.top, self.width = canvas, view, left, top, width

    def draw(self, lesions: list[Segment], floor: float) -> None:
        """As large as the room allows. With no lesion, the middle of the gland is shown."""
        self._strips(lesions, floor + KEY)
        self._sheet(floor + KEY)
        self._key()

    def _strips(self, lesions: list[Segment], floor: float) -> None:
        view = self.view
        strips = [
            (f"{s.label}: {s.lesion.sector}", view.t2w_slices.index(s.lesion.t2w_slice), s)
            for s in lesions
            if s.lesion
        ] or [("Mid-gland", view.middle, None)]

        def size_with(columns: int) -> float:
            across = ((self.width + GUTTER) / columns - GUTTER + GAP) / 4 - GAP
            return min(across, (self.top - floor) / ceil(len(strips) / columns) - CAPTION)

        columns = max((1, 2, 3), key=size_with)
        size = size_with(columns)
        for at, (caption, index, segment) in enumerate(strips):
            x = self.left + at % columns * (self.width + GUTTER) / columns
            y = self.top - (at // columns + 1) * (size + CAPTION)
            caption = ", T2w ".join(filter(None, (caption, self._image(index))))
            write(self.canvas, x, y + size + 3, caption, min(8, size / 6.5), bold=True, max_width=4 * size)
            for column, name in enumerate([*view.names, FUSED]):
                shown = [s for s in view.outlined if s is segment or (name == FUSED and s.kind == "gland")]
                place = (x + column * (size + GAP), y, size)
                self._panel(name, index, shown, place, TITLES.get(name, "Probability"))
        self.top -= ceil(len(strips) / columns) * (size + CAPTION)

    def _sheet(self, floor: float) -> None:
        """Slices spread over the gland, in what room is left."""
        cut = self.view.gland_slices[::-1]

        def fitted(columns: int) -> tuple[int, int, int]:
            """Larger is better: the most slices, in the fewest rows, and then as large as can be."""
            rows = int((self.top - floor - CAPTION) * columns // (self.width + GAP))
            count = min(min(rows, SHEET_ROWS) * columns, len(cut))
            return count, -ceil(count / columns), -columns

        columns = max(SHEET_COLUMNS, key=fitted)
        count, size = fitted(columns)[0], (self.width + GAP) / columns - GAP
        if count <= 0:
            return
        some = f", {count} of its {len(cut)} slices" if count < len(cut) else ""
        write(
            self.canvas, self.left, self.top - CAPTION + 3, f"The gland from base to apex{some}", 8, bold=True
        )
        self.top -= CAPTION - GAP
        for at in range(count):
            index, (row, column) = cut[int((at + 0.5) * len(cut) / count)], divmod(at, columns)
            place = (self.left + column * (size + GAP), self.top - (row + 1) * (size + GAP), size)
            self._panel(FUSED, index, self.view.outlined, place, self._image(index))
        self.top -= ceil(count / columns) * (size + GAP)

    def _image(self, index: int) -> str:
        number = self.view.image_numbers[index]
        return "" if number is None else f"image {number}"

    def _panel(
        self, name: str, index: int, shown: list[Segment], place: tuple[float, ...], title: str
    ) -> None:
        canvas, view, (x, y, size) = self.canvas, self.view, place
        start, span = view.close_up
        whole = view.fused(index) if name == FUSED else view.grey(name, index)
        near, far, pixels = (
            start * whole.width,
            (start + span) * whole.width,
            max(round(size * PIXELS_PER_POINT), MIN_PIXELS),
        )
        picture = whole.resize((pixels, pixels), Image.Resampling.BICUBIC, (near, near, far, far))
        encoded = BytesIO()
        picture.save(encoded, "JPEG", quality=90, subsampling=0)
        canvas.drawImage(ImageReader(encoded), x, y, size, size)

        line = 0.3 + size / 400
        for segment, rings in view.outlines(index):
            if segment not in shown:
                continue
            dark_edge = [(black, 2.4 * line)] if name == FUSED and segment.lesion else []
            for colour, width in [*dark_edge, (_colour(COLOURS[segment.kind]), line)]:
                canvas.setStrokeColor(colour)
                canvas.setLineWidth(width)
                for ring in rings:
                    draw_polygon(canvas, [x, y + size] + (ring - start) / span * size * np.array([1, -1]))
        text = min(7, 2 + size / 18)
        self._tag(x, y + size - 1.3 * text, title, text)
        self._tag(x, y, "R", text)
        self._tag(x + size - 1.05 * text, y, "L", text)

    def _tag(self, x: float, y: float, label: str, size: float) -> None:
        self.canvas.setFillColor(black)
        self.canvas.rect(x, y, font().stringWidth(label, size) + 0.49 * size, 1.3 * size, stroke=0, fill=1)
        write(self.canvas, x + 0.25 * size, y + 0.3 * size, label, size, colour=white)

    def _key(self) -> None:
        canvas, y = self.canvas, self.top - 12
        for column, (kind, label) in enumerate(self.view.keys_with_maps.items()):
            x = self.left + 52 * column
            canvas.setFillColor(_colour(COLOURS[kind]))
            canvas.rect(x, y + 1.5, 12, 2, stroke=0, fill=1)
            write(canvas, x + 15, y, label + " (hatched)" * (kind == "not assessed"), 7)
        length = 120
        x = self.left + self.width - length - 4
        canvas.drawImage(ImageReader(self.view.colour_bar(128)), x, y + 1, length, 6)
        write(canvas, x - 8, y + 1, "Probability", 7, align="right")
        for tick, along in self.view.ticks.items():
            write(canvas, x + along * length, y - 6, f"{tick:g}", 6, align="centre")


def _colour(rgb: Colour) -> Color:
    return Color(*(channel / 255 for channel in rgb))
