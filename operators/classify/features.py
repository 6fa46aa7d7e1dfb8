"""How a parameter enters the classifier."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..domain.options import Options
from .voxels import Voxels

# A ratio to the gland's median says no more past these: below lies noise, and above lie vessels and artefacts.
RATIO_LIMITS = {"adc": (0.2, 4.0), "highb": (0.3, 6.0)}
OTHER_RATIO_LIMITS = (0.08, 12.0)


class Feature(Options):
    """`relative` is the logarithm of the ratio to the gland's median, which no scanner's scale changes."""

    parameter: str
    scale: Literal["linear", "log", "relative"]

    def of(self, voxels: Voxels) -> np.ndarray:
        if self.parameter not in voxels.values:
            return np.full(voxels.depth_mm.shape, np.nan)
        values = voxels.values[self.parameter]
        if self.scale == "relative":
            limits = RATIO_LIMITS.get(self.parameter, OTHER_RATIO_LIMITS)
            values = np.clip(values / voxels.medians[self.parameter], *limits)
        return values if self.scale == "linear" else np.log(values)


def feature_values(features: Sequence[Feature], voxels: Voxels) -> np.ndarray:
    """(features, voxels), NaN where missing."""
    return np.array([feature.of(voxels) for feature in features], dtype=float)
