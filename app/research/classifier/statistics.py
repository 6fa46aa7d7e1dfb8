"""All that fitting needs to know of patients. It adds up, so leaving one out is a subtraction."""

from dataclasses import dataclass, field

import numpy as np

from ....operators.classify.features import feature_values
from ....operators.classify.splines import design
from .examples import Example
from .moments import Moments, moments
from .recipes import Recipe
from .stepwise import candidates

Zone = int | None  # None is the whole gland.


@dataclass(frozen=True, eq=False)
class Statistics:
    """Keys are ("moments", zone, cancer, known features), ("risk", zone) and ("zones",)."""

    sums: dict[tuple, np.ndarray] = field(default_factory=dict)

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(self.sums | {key: self.sums.get(key, 0) + own for key, own in other.sums.items()})

    def __sub__(self, other: "Statistics") -> "Statistics":
        return Statistics(self.sums | {key: self.sums[key] - own for key, own in other.sums.items()})

    def moments(self, zone: Zone, *, cancer: bool) -> Moments:
        wanted = ("moments", zone, cancer)
        return {key[3]: gram for key, gram in self.sums.items() if key[:3] == wanted and gram[0, 0] > 1e-9}


def regions(recipe: Recipe) -> tuple[Zone, ...]:
    return (1, 2) if recipe.zone_variables else (None,)


def patient_statistics(recipe: Recipe, example: Example) -> Statistics:
    """Densities come from the gland's assessed voxels, and risks and zones from its whole masks."""
    sums = {}
    values, cancer = feature_values(recipe.features, example.voxels), example.cancer
    for zone in regions(recipe):
        sums["risk", zone] = example.whole.risk_counts(recipe.risk_variables, zone)
        inside = example.in_gland & (zone is None or example.zones == zone)
        for label in (False, True):
            own = np.flatnonzero(inside & (cancer == label))
            place = {name: example.voxels.location[name][own] for name in recipe.mean_variables}
            x = design(candidates(recipe.mean_variables), place or {"voxel": own})
            for known, gram in moments(x, values[:, own]).items():
                sums["moments", zone, label, known] = gram / (own.size if recipe.equal_patients else 1)
    if recipe.zone_variables:
        sums["zones",] = example.whole.zone_counts(recipe.zone_variables)
    return Statistics(sums)
