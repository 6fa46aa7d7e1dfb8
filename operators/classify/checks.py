"""Whether a patient's maps are like those that the model learnt from."""

from collections.abc import Iterator, Sequence

import numpy as np

from .features import Feature
from .model import Model
from .voxels import Voxels

NAMES = {"adc": "ADC", "highb": "high-b signal", "t2": "T2", "ktrans": "Ktrans", "augc90": "AUGC90"}


def summaries(features: Sequence[Feature], voxels: Voxels) -> dict[str, float]:
    """Each parameter's spread in the gland, and its median where the scale counts."""
    found = {}
    for feature in features:
        if (name := feature.parameter) in voxels.quartiles:
            low, median, high = voxels.quartiles[name].tolist()
            found[f"{name} quartile ratio"] = high / low
            if name == "adc" or feature.scale in ("linear", "log"):
                found[f"{name} median"] = median
    return found


def unusual_values(model: Model, voxels: Voxels) -> Iterator[str]:
    for key, value in summaries(model.features, voxels).items():
        low, high = model.typical.get(key, (-np.inf, np.inf))
        if not low <= value <= high:
            name, summary = key.split(" ", 1)
            yield (
                f"The gland's {NAMES.get(name, name)} has a {summary} of {value:.4g}, far from the training "
                f"data ({low:.4g} to {high:.4g}), so the probabilities may be wrong."
            )
