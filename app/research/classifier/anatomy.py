"""Where the zones and the cancers lie, learnt from masks alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....operators.classify.coordinates import coordinates, depth_mm, working_gland
from ....operators.classify.splines import Location, Logistic
from ....operators.domain.errors import DataError
from ..cohort import Patient
from ..progress import progress
from .logistic import cell_counts, choose_logistic

ZONE_VARIABLES, ZONE_TERMS = ("side", "b", "c", "depth"), 20
ATLAS_PIXEL_MM = 2.0


@dataclass(frozen=True, eq=False)
class Masks:
    """Voxels spread evenly over a whole gland, whatever was measured there."""

    location: Location
    cancer: np.ndarray
    zones: np.ndarray  # 1 peripheral, 2 central, 0 not labelled.

    def zone_counts(self, variables: tuple[str, ...]) -> np.ndarray:
        return cell_counts(variables, self.location, self.zones == 1, self.zones > 0)

    def risk_counts(self, variables: tuple[str, ...], zone: int | None = None) -> np.ndarray:
        among = np.ones_like(self.cancer) if zone is None else self.zones == zone
        return cell_counts(variables, self.location, self.cancer, among)


def _zone_counts(patient: Patient) -> np.ndarray:
    whole = patient.gland()
    with patient.named_in_errors():
        gland = working_gland(whole, ATLAS_PIXEL_MM)
    location = {name: array[gland.array] for name, array in coordinates(gland.array, depth_mm(gland)).items()}
    zones = patient.labels("zones", whole).resampled(gland.grid).array[gland.array]
    return Masks(location, np.zeros(zones.shape, bool), zones).zone_counts(ZONE_VARIABLES)


def fit_zone_spline(atlas: Sequence[Patient]) -> Logistic:
    counts = sum(map(_zone_counts, progress(atlas, "Reading the atlas")), np.zeros((2, 1)))
    if not counts.sum(axis=1).all():
        raise DataError("An atlas's zones must be labelled 1 (peripheral) and 2 (central).")
    return choose_logistic(ZONE_VARIABLES, counts, ZONE_TERMS)
