"""The colour overlay: a Secondary Capture on the plane of each T2w slice, so that they scroll together."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw
from pydicom import Dataset
from pydicom.sr.codedict import codes

from .capture import SIZE_PX, capture, draw_banner
from .fonts import picture_font
from .header import Header, coded, item, preencoded
from .segments import COLOURS, Colour, Kind
from .source import Source, image_plane
from .view import View
from .wording import headline

BAR = (SIZE_PX - 22, 60, SIZE_PX - 8, 210)  # Left, top, right, bottom.
FOOTER_PX = 40
SCALE_MM = 10


def overlay_images(view: View, header: Header, source: Source) -> Iterator[Dataset]:
    """Numbered as the T2w is. It is one dataset, changed at each step, so save it at once."""
    grid = view.grid.respaced([view.grid.spacing_mm[0], *[view.field_mm / SIZE_PX] * 2])
    legend = _legend(view)
    dataset = preencoded(capture("overlay", legend.convert("RGB"), header))
    dataset.PatientOrientation = ["L", "P"]
    dataset.FrameOfReferenceUID = source.frame_of_reference
    dataset.PositionReferenceIndicator = None
    numbers = view.image_numbers
    distinct = None not in numbers and len(set(numbers)) == len(numbers)
    for index, number in enumerate(numbers):
        picture = _slice(view, index)
        picture.paste(legend, mask=legend)
        if number is not None:
            _write(ImageDraw.Draw(picture), (8, 38), f"T2w image {number}", "lm")
        link = source.reference(view.t2w_slices[index])
        link.PurposeOfReferenceCodeSequence = coded(codes.DCM.SourceImageForImageProcessingOperation)
        dataset.update(item(SourceImageSequence=[link], **image_plane(grid, index)))
        dataset.InstanceNumber = number if distinct else index + 1
        header.identify(dataset, "overlay", index + 1)
        dataset.PixelData = picture.tobytes()
        yield dataset


def _slice(view: View, index: int) -> Image.Image:
    picture = view.fused(index).resize((SIZE_PX, SIZE_PX), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(picture)
    for segment, rings in view.outlines(index):
        for ring in rings:
            closed = (np.vstack([ring, ring[:1]]) * SIZE_PX).ravel().tolist()
            if segment.lesion:  # A dark edge keeps the line apart from the colours under it.
                draw.line(closed, "black", 4)
            draw.line(closed, COLOURS[segment.kind], 2 if segment.lesion else 1)
    for segment, rings in view.outlines(index):
        if segment.lesion:
            x, y = view.label_place(rings) * SIZE_PX
            _write(draw, (x, y), str(segment.rank), "mm", size=16, bold=True)
    return picture


def _legend(view: View) -> Image.Image:
    """What is the same on every slice."""
    legend = Image.new("RGBA", (SIZE_PX, SIZE_PX))
    draw_banner(legend)
    draw = ImageDraw.Draw(legend)
    _write(draw, (8, SIZE_PX / 2), "R", "lm", size=22, bold=True)
    _write(draw, (SIZE_PX - 8, SIZE_PX / 2), "L", "rm", size=22, bold=True)
    _write(draw, (SIZE_PX / 2, 38), "A", "mm", size=16, bold=True)

    left, top, right, bottom = BAR
    bar = view.colour_bar(bottom - top).transpose(Image.Transpose.ROTATE_90)
    legend.paste(bar.resize((right - left, bottom - top)), (left, top))
    draw.rectangle(BAR, outline="white")
    _write(draw, (right, 42), "Probability", "rm")
    for tick, along in view.ticks.items():
        _write(draw, (left - 5, bottom - along * (bottom - top)), f"{tick:g}", "rm")

    floor = SIZE_PX - FOOTER_PX
    draw.line((8, floor - 10, 8 + SCALE_MM / view.field_mm * SIZE_PX, floor - 10), "white", 2)
    _write(draw, (8, floor - 22), f"{SCALE_MM} mm", "lm")
    draw.rectangle((0, floor, SIZE_PX, SIZE_PX), "black")
    _write(draw, (8, floor + 11), headline(view.case.findings), "lm")
    for column, (kind, label) in enumerate(view.keys.items()):
        _key(draw, 8 + 90 * column, floor + 29, kind, label)
    return legend


def _key(draw: ImageDraw.ImageDraw, x: int, y: int, kind: Kind, label: str) -> None:
    strokes = [(x + at, y + 5, x + at + 8, y - 5) for at in (0, 5, 10)]
    for stroke in strokes if kind == "not assessed" else [(x, y, x + 18, y)]:
        draw.line(stroke, COLOURS[kind], 2)
    _write(draw, (x + 24, y), label, "lm", colour=COLOURS[kind])


def _write(
    draw: ImageDraw.ImageDraw,
    at: tuple[float, float],
    text: str,
    anchor: str,
    *,
    size: int = 13,
    bold: bool = False,
    colour: Colour = (255, 255, 255),
) -> None:
    draw.text(at, text, colour, picture_font(size, bold), anchor, stroke_width=2, stroke_fill="black")
