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

# As a message names them. "dwi" stands apart only where the scanner's ADC map is from another scan.
ACQUISITIONS = {"diffusion": "the ADC map", "dwi": "the DWI", "dce": "the DCE", "t2": "the T2 map"}


@dataclass(frozen=True, eq=False)
class ParameterMap:
    volume: Volume  # On its own grid, perhaps only around the gland. Registration moves that grid.
    acquisition: str  # A key of `ACQUISITIONS`. Maps of one acquisition move together.
    method: str  # How it was made, as a phrase for the report.
