"""Where the zones and the cancers lie, learnt from masks alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....operators.classify.coordinates import coordinates, depth_mm, working_gland
from ....operators.classify.model import Anatomy
from ....operators.classify.splines import Location
from ....operators.domain.errors import DataError
from ..cohort import Patient
from ..progress import progress
from .logistic import cell_counts, choose_logistic

ZONE_VARIABLES, ZONE_TERMS = ("side", "b", "c", "depth"), 20
RISK_VARIABLES, RISK_TERMS = ("c",), 4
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


def read_masks(patient: Patient) -> Masks:
    whole = patient.gland()
    gland = working_gland(whole, ATLAS_PIXEL_MM)
    location = {name: array[gland.array] for name, array in coordinates(gland.array, depth_mm(gland)).items()}
    lesion, zones = (patient.labels(name, whole).resampled(gland.grid).array for name in ("lesion", "zones"))
    return Masks(location, lesion[gland.array] > 0, zones[gland.array])


def fit_anatomy(atlas: Sequence[Patient]) -> Anatomy:
    zones = risks = np.zeros((2, 1))
    for masks in map(read_masks, progress(atlas, "Reading the atlas")):
        zones, risks = zones + masks.zone_counts(ZONE_VARIABLES), risks + masks.risk_counts(RISK_VARIABLES)
    if not (zones.sum(axis=1).all() and risks.sum(axis=1).all()):
        raise DataError("An atlas needs cancers, and zones labelled 1 (peripheral) and 2 (central).")
    return Anatomy(
        zone=choose_logistic(ZONE_VARIABLES, zones, ZONE_TERMS),
        risk=choose_logistic(RISK_VARIABLES, risks, RISK_TERMS),
    )
