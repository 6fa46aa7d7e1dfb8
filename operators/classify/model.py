"""A trained classifier, and its file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..domain.errors import ModelError
from ..domain.manifest import MANIFEST, read_manifest, write_manifest
from ..domain.options import Options
from .coordinates import RANGES
from .features import Feature, feature_values
from .lesions import MEASURES
from .posterior import Posterior
from .smoothing import Smoother
from .splines import Logistic, logit
from .voxels import Voxels

FORMAT_VERSION = 1


class Model(Options):
    family: str
    features: tuple[Feature, ...]
    margin_mm: float  # How far beyond the capsule it looks.
    zone: Logistic  # The chance of the peripheral zone, from an atlas.
    posterior: Posterior
    smoother: Smoother
    calibration: Logistic | None = None  # Of the smoothed map's `log_odds`.
    lesion_score: Logistic  # Of the measures of a candidate.
    threshold: float  # The least score of a lesion.
    prevalence: float  # The share of training patients with cancer.
    typical: Mapping[str, tuple[float, float]] = {}  # The range of each summary among training patients.

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(feature.parameter for feature in self.features)

    def unsmoothed(self, voxels: Voxels) -> np.ndarray:
        return self.posterior.probability(feature_values(self.features, voxels), voxels.location)

    def smoothed(self, voxels: Voxels) -> np.ndarray:
        """On the voxels' grid."""
        return self.smoother(self.unsmoothed(voxels), voxels)

    def calibrated(self, smoothed: np.ndarray) -> np.ndarray:
        return self.calibration.probability({"log_odds": logit(smoothed)}) if self.calibration else smoothed


def write_model(model: Model, folder: Path) -> None:
    write_manifest(folder, FORMAT_VERSION, model.model_dump(mode="json"))


def read_model(folder: Path) -> Model:
    """The model is tried on one voxel, so that damage shows here and is not blamed on a study."""
    contents = read_manifest(folder, FORMAT_VERSION)
    del contents["format_version"]
    try:
        model = Model.model_validate(contents)
        place = dict.fromkeys(RANGES, np.zeros(1))
        model.calibrated(model.posterior.probability(np.ones((len(model.features), 1)), place))
        model.zone.probability(place)
        model.lesion_score.probability(dict.fromkeys(MEASURES, np.zeros(1)))
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise ModelError(
            f"{folder / MANIFEST} is damaged: it does not describe a voxel classifier."
        ) from error
    return model
