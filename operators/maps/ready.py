"""Maps that the scanner or another program made, brought to our units."""

import numpy as np

from ..domain.errors import DataError
from ..domain.inputs import ReadyMap
from ..domain.parameters import UNITS, ParameterMap
from ..domain.volume import Volume
from .made import Made
from .region import around, gland_median

# Where a gland's median lies, in the units of `UNITS`, and the factors by which programs store it otherwise.
# No two factors bring the same median into the range, so it settles the unit.
PLAUSIBLE_MEDIANS = {
    "adc": (500.0, 2500.0, (1.0, 1e3, 1e6, 1e12, 1e-3)),
    "t2": (40.0, 350.0, (1.0, 1e3, 0.1)),
    "ktrans": (0.01, 1.9, (1.0, 1e-3)),
    "kep": (0.05, 4.9, (1.0, 1e-3)),
    "ve": (0.09, 0.85, (1.0, 1e-2, 1e-3)),
    "augc90": (1.0, 100.0, (1.0,)),
}


def plausible_median(name: str, volume: Volume, gland: Volume, what: str) -> float:
    """The gland's median, which must be one that a prostate can have."""
    low, high, _ = PLAUSIBLE_MEDIANS[name]
    median = gland_median(gland, volume, what)
    if not low <= median <= high:
        raise DataError(
            f"The gland's median in {what} is {median:.3g}, outside the {low:g} to {high:g} "
            f"({UNITS[name]}) of a prostate."
        )
    return median


def in_our_unit(name: str, ready: ReadyMap, gland: Volume, what: str, made: Made) -> Volume:
    """The map around the gland. Zero marks a failed fit."""
    volume = around(gland, ready.volume, what)
    values = np.where(np.isfinite(volume.array) & (volume.array > 0), volume.array, np.float32(np.nan))
    low, high, factors = PLAUSIBLE_MEDIANS[name]
    median = gland_median(gland, volume.with_array(values), what)
    factor = next((factor for factor in factors if low <= median * factor <= high), 1.0)
    volume = volume.with_array(values * np.float32(factor))
    plausible_median(name, volume, gland, what)
    if ready.unit_declared and factor != 1:
        made.warnings.append(f"The unit that {what} declares is off by {factor:g}, and was corrected.")
    return volume


def add_ready_map(name: str, ready: ReadyMap, gland: Volume, made: Made) -> None:
    """It takes the place of a fitted one, and moves with the series that it was most likely made from."""
    volume = in_our_unit(name, ready, gland, f"the ready-made {name} map", made)
    acquisition = "t2" if name == "t2" else "dce"
    made.maps[name] = ParameterMap(volume, acquisition, "a ready-made map in the study")
    made.anatomy.setdefault(acquisition, volume.with_array(np.log(volume.array)))
