"""Text on a PDF page, in any script. It is drawn as it stands, and never read as markup."""

import unicodedata
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageFont, features
from reportlab.lib.colors import Color, black
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from .fonts import font_file, picture_font, system_font

PICTURE_PX = 64  # The font size at which text that must be shaped is drawn as a picture.
# Fonts that PDF viewers supply themselves, by the encoding whose characters they hold.
VIEWER_FONTS = {"shift_jis": "HeiseiKakuGo-W5", "gbk": "STSong-Light", "euc_kr": "HYGothic-Medium"}


def font(bold: bool = False) -> TTFont:
    return _registered(font_file(bold))


@cache
def _registered(path: Path) -> TTFont:
    loaded = TTFont(path.stem, path)
    pdfmetrics.registerFont(loaded)
    return loaded


def wrapped(text: str, size: float, width: float) -> list[str]:
    return simpleSplit(text, font().fontName, size, width)


def write(
    canvas: Canvas,
    x: float,
    y: float,
    text: str,
    size: float,
    *,
    bold: bool = False,
    colour: Color = black,
    align: Literal["left", "centre", "right"] = "left",
    max_width: float | None = None,
) -> None:
    """One line, set smaller if it would pass `max_width`."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    has = font(bold).face.charToGlyph
    runs = [
        _run("".join(part), own, bold) for own, part in groupby(text, lambda c: ord(c) in has or _joins(c))
    ]
    width = sum(run.width for run in runs)
    size = min(size, max_width / width) if max_width and width else size
    x -= width * size * {"left": 0, "centre": 0.5, "right": 1}[align]
    canvas.setFillColor(colour)
    for run in runs:
        run.draw(canvas, x, y, size)
        x += run.width * size


class _Letters:
    """Real text, which can be searched and copied."""

    def __init__(self, text: str, font_name: str) -> None:
        self.text, self.font_name = text, font_name
        self.width = pdfmetrics.stringWidth(text, font_name, 1)

    def draw(self, canvas: Canvas, x: float, y: float, size: float) -> None:
        canvas.setFont(self.font_name, size)
        canvas.drawString(x, y, self.text)


class _Picture:
    """Text that Pillow has shaped and put in order, which reportlab cannot do."""

    def __init__(self, text: str, face: ImageFont.FreeTypeFont) -> None:
        self.text = text
        direction = "ltr" if features.check("raqm") else None  # Of the line. Each word keeps its own.
        self.picture = Image.new("L", (round(face.getlength(text)) + 2, round(1.4 * PICTURE_PX)), "white")
        ImageDraw.Draw(self.picture).text((0, PICTURE_PX), text, "black", face, "ls", direction=direction)
        self.width = self.picture.width / PICTURE_PX

    def draw(self, canvas: Canvas, x: float, y: float, size: float) -> None:
        picture = ImageReader(self.picture)
        canvas.drawImage(picture, x, y - 0.4 * size, self.width * size, 1.4 * size, mask=[255] * 6)
        # Unseen letters under it tell a search, or a screen reader, what it says.
        canvas.addLiteral(f"q /Span <</ActualText <feff{self.text.encode('utf-16-be').hex()}>>> BDC")
        canvas.setFont(font().fontName, size)
        canvas.drawString(x, y, "x" * max(round(self.width / 0.6), 1), mode=3)
        canvas.addLiteral("EMC Q")


def _joins(character: str) -> bool:
    """Whether it is an invisible joiner or direction mark, which no font needs to have."""
    return unicodedata.category(character) == "Cf"


def _run(text: str, own_font: bool, bold: bool) -> _Letters | _Picture:
    shaped = any(unicodedata.bidirectional(c) in ("R", "AL", "NSM") or _joins(c) for c in text)
    if own_font and not shaped:
        return _Letters(text, font(bold).fontName)
    if features.check("raqm") or not shaped:
        face = picture_font(PICTURE_PX, bold) if own_font else system_font(text, PICTURE_PX)
        if face is not None:
            return _Picture(text, face)
    for encoding, name in VIEWER_FONTS.items():
        if not shaped and text.encode(encoding, "ignore").decode(encoding) == text:
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return _Letters(text, name)
    # Code points are true, where empty boxes or letters in the wrong order would not be.
    return _Letters("".join(c if c.isascii() else f"[U+{ord(c):04X}]" for c in text), font(bold).fontName)
