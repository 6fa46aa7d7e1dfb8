"""The sector diagram: base, mid-gland and apex as seen from the feet, with each lesion in its sectors."""

import numpy as np
from reportlab.lib.colors import Color, HexColor, white
from reportlab.pdfgen.canvas import Canvas

from ..domain.result import Lesion, Level
from ..domain.sectors import LEVELS, SIDES, WEDGES, Wedge, sector_name
from .pdf_text import write

WIDTH, HEIGHT = 300, 112
HALF_WIDTHS: dict[Level, float] = {"base": 50, "mid": 52, "apex": 42}
# How far the central zones reach towards the edge, at angles from the front.
CENTRAL_REACH = {0: 1.0, 30: 1.0, 60: 0.8, 100: 0.64, 140: 0.58, 180: 0.55}
FILLS = {"peripheral": HexColor("#f4f1ea"), "central": HexColor("#e2e6ea")}
REACHED, MAIN = HexColor("#f9c9c0"), HexColor("#f08f80")
LINE, INK = HexColor("#6b7480"), HexColor("#b3261e")


def draw_sector_diagram(canvas: Canvas, left: float, top: float, lesions: tuple[Lesion, ...]) -> None:
    x = left
    for level in reversed(LEVELS):
        half = HALF_WIDTHS[level]
        centre = np.array([x + half, top - 58])
        write(canvas, centre[0], top - 8, level.capitalize(), 8, bold=True, align="centre")
        for side, sign in zip(SIDES, (-1, 1), strict=True):
            write(
                canvas,
                centre[0] + sign * 0.86 * half,
                top - 24,
                side[0].upper(),
                8,
                colour=LINE,
                align="centre",
            )
            scale = np.array([sign * half, 0.84 * half])
            wedges = {sector_name(side, level, wedge): wedge for wedge in WEDGES if level in wedge.levels}
            for name, wedge in wedges.items():
                _fill(canvas, centre + scale * _outline(wedge), _colour(name, wedge, lesions))
            for name, wedge in wedges.items():
                ranks = [str(rank) for rank, lesion in enumerate(lesions, 1) if lesion.sector == name]
                _label(canvas, centre + scale * _middle(wedge, level), wedge.code, ",".join(ranks))
        x += 2 * half + 6
    note = "Dark: a lesion's main sector. Light: others that it reaches." if lesions else ""
    write(canvas, left + WIDTH / 2, top - HEIGHT, note, 6, colour=LINE, align="centre")


def _colour(name: str, wedge: Wedge, lesions: tuple[Lesion, ...]) -> Color:
    if any(lesion.sector == name for lesion in lesions):
        return MAIN
    return REACHED if any(name in lesion.sectors for lesion in lesions) else FILLS[wedge.zone]


def _point(wedge: Wedge, angle_deg: np.ndarray, depth: float) -> np.ndarray:
    """(outward, forward), `depth` of the way from the wedge's inner edge to its outer."""
    reach = np.interp(angle_deg, list(CENTRAL_REACH), list(CENTRAL_REACH.values()))
    inner, outer = (reach, 1.0) if wedge.zone == "peripheral" else (wedge.from_radius, reach)
    groove = 0.1 * np.exp(-(((angle_deg - 180) / 22) ** 2))  # The gland dips in front of the rectum.
    taper = 0.08 * np.exp(-(((angle_deg - 50) / 35) ** 2))
    radius = (inner + depth * (outer - inner)) * (1 - groove - taper)
    return np.stack([radius * np.sin(np.radians(angle_deg)), radius * np.cos(np.radians(angle_deg))], axis=-1)


def _outline(wedge: Wedge) -> np.ndarray:
    angles = np.linspace(wedge.from_deg, wedge.to_deg, 14)
    return np.vstack([_point(wedge, angles, 1), _point(wedge, angles[::-1], 0)])


def _middle(wedge: Wedge, level: Level) -> np.ndarray:
    """Of the part of the wedge that shows."""
    angles = {"PZa": 83, "TZa": 58, "TZp": 120 if level == "base" else 135}
    angle = angles.get(wedge.code, (wedge.from_deg + wedge.to_deg) / 2)
    return _point(wedge, np.array(angle), 0.5 if wedge.zone == "peripheral" else 0.6)


def _fill(canvas: Canvas, corners: np.ndarray, colour: Color) -> None:
    canvas.setFillColor(colour)
    canvas.setStrokeColor(LINE)
    canvas.setLineWidth(0.4)
    draw_polygon(canvas, corners, fill=True)


def draw_polygon(canvas: Canvas, corners: np.ndarray, fill: bool = False) -> None:
    """In PDF's own operators: reportlab's paths take a call, and much formatting, for each corner."""
    first, *others = (f"{x:.2f} {y:.2f}" for x, y in corners.tolist())
    canvas.addLiteral(f"1 j {first} m {' l '.join(others)} l {'b' if fill else 's'}")


def _label(canvas: Canvas, at: np.ndarray, code: str, ranks: str) -> None:
    x, y = at
    if ranks:
        canvas.setFillColor(INK)
        half = min(3 + 1.9 * len(ranks), 10)
        canvas.roundRect(x - half, y - 4.9, 2 * half, 9.8, 4.9, stroke=0, fill=1)
        write(canvas, x, y - 2.4, ranks, 6.6, bold=True, colour=white, align="centre", max_width=17)
    else:
        write(canvas, x, y - 1.7, code, 4.8, colour=LINE, align="centre")
