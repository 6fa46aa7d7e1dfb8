"""From statistics to a posterior: first the terms of its splines, then their coefficients."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ....operators.classify.posterior import Posterior, Region, TwoRegions
from ....operators.classify.splines import Logistic, logit
from ....operators.classify.student import StudentT
from .logistic import choose_logistic, fit_logistic
from .moments import choose_terms, predictive
from .recipes import Recipe
from .statistics import Statistics, Zone, regions
from .stepwise import candidates

RISK_TERMS, ZONE_TERMS = 4, 8


@dataclass(frozen=True, eq=False)
class Structure:
    """The terms of each spline. The logistic ones come fitted, as a start for the next fit."""

    means: Mapping[tuple[Zone, bool], list[int]]
    risks: Mapping[Zone, Logistic]
    zone: Logistic | None


def choose_structures(recipe: Recipe, statistics: Statistics) -> list[Structure]:
    """One for each of the recipe's sizes."""
    terms, features = candidates(recipe.mean_variables), len(recipe.features)
    paths, risks = {}, {}
    for zone in regions(recipe):
        for cancer in (False, True):
            largest = min(max(recipe.sizes), recipe.largest_cancer_spline) if cancer else max(recipe.sizes)
            sums = statistics.moments(zone, cancer=cancer)
            paths[zone, cancer] = choose_terms(
                terms, sums, features, largest, penalised=not recipe.equal_patients
            )
        risks[zone] = choose_logistic(recipe.risk_variables, statistics.sums["risk", zone], RISK_TERMS)
    variables = recipe.zone_variables
    zones = choose_logistic(variables, statistics.sums["zones",], ZONE_TERMS) if variables else None
    return [
        Structure({key: path[:size][-1] for key, path in paths.items()}, risks, zones)
        for size in recipe.sizes
    ]


def fit_posterior(recipe: Recipe, statistics: Statistics, structure: Structure) -> Posterior:
    fitted = [_fit_region(recipe, statistics, structure, zone) for zone in regions(recipe)]
    if structure.zone is None:
        return fitted[0]
    start = structure.zone
    zone = fit_logistic(recipe.zone_variables, start.terms, statistics.sums["zones",], start.coefficients)
    return TwoRegions(peripheral=fitted[0], central=fitted[1], zone=zone)


def _fit_region(recipe: Recipe, statistics: Statistics, structure: Structure, zone: Zone) -> Region:
    terms, features = candidates(recipe.mean_variables), len(recipe.features)
    benign, cancer = (
        predictive(terms, structure.means[zone, label], statistics.moments(zone, cancer=label), features)
        for label in (False, True)
    )
    if recipe.shared_tails:
        benign, cancer = _shared(benign, cancer, recipe.shared_tails)
    risk = structure.risks[zone]
    if recipe.fixed_risk:
        risk = Logistic(terms=((),), coefficients=logit(np.array([recipe.fixed_risk])))
    else:
        risk = fit_logistic(
            recipe.risk_variables, risk.terms, statistics.sums["risk", zone], risk.coefficients
        )
    return Region(benign=benign, cancer=cancer, risk=risk)


def _shared(benign: StudentT, cancer: StudentT, degrees: float) -> list[StudentT]:
    """With one scale for both, a value that is extreme on the benign side can never count for cancer."""
    scale = (benign.scale + cancer.scale) / 2 * (degrees - 2) / degrees
    shared = {"scale": scale, "degrees": degrees}
    return [t.model_copy(update=shared | {"leverage": np.zeros_like(t.leverage)}) for t in (benign, cancer)]
