"""The 38 prostate sectors of PI-RADS v2.1, as wedges. Lesions are placed by them, and the diagram drawn."""

from dataclasses import dataclass

from .result import Level, Side, Zone

LEVELS: tuple[Level, ...] = ("apex", "mid", "base")  # Thirds of the gland's length, from below.
SIDES: tuple[Side, ...] = ("right", "left")


@dataclass(frozen=True)
class Wedge:
    """Part of half a level, scaled to a unit circle. Angles run from the front (0) to the back (180)."""

    code: str
    zone: Zone
    from_deg: float
    to_deg: float
    from_radius: float = 0.0
    levels: tuple[Level, ...] = LEVELS


WEDGES = (  # Where two overlap, the later counts.
    Wedge("PZa", "peripheral", 0, 100),
    Wedge("PZpl", "peripheral", 100, 150),
    Wedge("PZpm", "peripheral", 150, 180),
    Wedge("TZa", "central", 0, 100),
    Wedge("TZp", "central", 100, 180),
    Wedge("AS", "central", 0, 32, from_radius=0.6),
    Wedge("CZ", "central", 140, 180, from_radius=0.25, levels=("base",)),
)


def sector_name(side: Side, level: Level, wedge: Wedge) -> str:
    return f"{side[0].upper()} {level} {wedge.code}"
