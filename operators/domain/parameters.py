"""The parameters that can be mapped. Their names are those of a cohort's files and of result.json."""

from dataclasses import dataclass

from .volume import Volume

HIGH_B_S_MM2 = 1400.0

UNITS = {
    "adc": "10⁻⁶ mm²/s",
    "highb": "arbitrary",
    "t2": "ms",
    "ktrans": "/min",
    "kep": "/min",
    "ve": "fraction",
    "augc90": "mmol·s/L",
}


@dataclass(frozen=True, eq=False)
class ParameterMap:
    volume: Volume  # On its own grid, perhaps only around the gland. Registration moves that grid.
    acquisition: str  # Maps of one acquisition ("diffusion", "dce", "t2") move together.
    method: str  # How it was made, as a phrase for the report.
