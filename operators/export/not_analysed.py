"""The one image that a failed study gets, so that silence is never read as a clean result."""

import textwrap

from PIL import Image, ImageDraw
from pydicom import Dataset

from .capture import AMBER, SIZE_PX, capture, draw_banner
from .fonts import picture_font
from .header import Header
from .wording import in_ascii

ADVICE = "There is no result. This says nothing about\nwhether the patient has cancer."
MAX_COMMENT = 10240  # Characters in an LT value.


def not_analysed_image(source: Dataset, reason: str, key: str, replaces: tuple[str, ...] = ()) -> Dataset:
    """`source` needs StudyInstanceUID, and gives whatever patient and study tags it has."""
    picture = Image.new("RGB", (SIZE_PX, SIZE_PX))
    draw_banner(picture)
    draw, middle = ImageDraw.Draw(picture), SIZE_PX / 2
    draw.text((middle, 80), "Prostate CAD", "white", picture_font(20), "mm")
    draw.text((middle, 125), "NOT ANALYSED", AMBER, picture_font(40, bold=True), "mm")
    lines = textwrap.fill(reason, 50, max_lines=11)
    draw.multiline_text((middle, 290), lines, "white", picture_font(16), "mm", spacing=5, align="center")
    draw.multiline_text((middle, 455), ADVICE, AMBER, picture_font(16), "mm", spacing=5, align="center")
    dataset = capture("not-analysed", picture, Header(source, key, replaces))
    dataset.ImageComments = in_ascii(reason)[:MAX_COMMENT]
    return dataset
