"""How a parameter enters the classifier."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..domain.options import Options
from .voxels import Voxels

# A ratio to the gland's median says no more past these, where noise and artefacts lie.
RATIO_LIMITS = {"adc": (0.3, 2.0), "highb": (0.4, 6.0)}
OTHER_RATIO_LIMITS = (0.2, 5.0)
STANDARD_LIMIT = 1.25  # About a cancer's mean, so that enhancement alone makes no lesion.
LEAST_SPREAD = 0.2  # Of a logarithm between quartiles, so that a flat map's noise is not blown up.


class Feature(Options):
    """`relative` is the logarithm of the ratio to the gland's median, which no scanner's scale changes.

    `standard` divides that by its interquartile range, which differs from one perfusion fit to another.
    """

    parameter: str
    scale: Literal["linear", "log", "relative", "standard"]

    def of(self, voxels: Voxels) -> np.ndarray:
        if self.parameter not in voxels.values:
            return np.full(voxels.depth_mm.shape, np.nan)
        values = voxels.values[self.parameter]
        if self.scale in ("linear", "log"):
            return values if self.scale == "linear" else np.log(values)
        low, median, high = voxels.quartiles[self.parameter]
        if self.scale == "relative":
            return np.log(np.clip(values / median, *RATIO_LIMITS.get(self.parameter, OTHER_RATIO_LIMITS)))
        spread = max(np.log(high / low), LEAST_SPREAD)
        return np.clip(np.log(values / median) / spread, -STANDARD_LIMIT, STANDARD_LIMIT)


def feature_values(features: Sequence[Feature], voxels: Voxels) -> np.ndarray:
    """(features, voxels), NaN where missing."""
    return np.array([feature.of(voxels) for feature in features], dtype=float)
