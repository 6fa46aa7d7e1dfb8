"""The fully Bayesian versions of Mregion and Mcoord, by Monte Carlo: section 5.2 of Jin et al.

The covariances have an inverse Wishart prior with Ω = I, and the logistic splines a flat prior, so nothing is
estimated first. The posteriors of the classes are conjugate, and are drawn from directly.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import invwishart

from ....operators.classify.posterior import Posterior, Region
from ....operators.classify.splines import Location, Logistic, design, logistic, logit
from ....operators.classify.student import StudentT
from .logistic import deviance, newton, occupied
from .recipes import Recipe
from .statistics import Statistics, Zone

DRAWS = 100
NORMAL_DEGREES = 1e7


def _normal_draws(t: StudentT, rng: np.random.Generator, draws: int) -> Iterator[StudentT]:
    count, features = t.degrees, len(t.scale)
    scatter = t.scale * count / (1 + (features - 1) / (count - 1))
    covariances = invwishart.rvs(count + features - 1, scatter + np.eye(features), draws, rng)
    for covariance in np.reshape(covariances, (draws, features, features)):
        noise = rng.standard_normal(t.coefficients.shape)
        drawn = t.coefficients + np.linalg.cholesky(t.leverage) @ noise @ np.linalg.cholesky(covariance).T
        known = {
            "coefficients": drawn,
            "scale": covariance,
            "leverage": 0 * t.leverage,
            "degrees": NORMAL_DEGREES,
        }
        yield t.model_copy(update=known)


def _mean_probability(
    spline: Logistic,
    cells: tuple[Location, np.ndarray],
    place: Location,
    rng: np.random.Generator,
    draws: int,
) -> np.ndarray:
    """Over the posterior of the coefficients, by importance sampling from its normal approximation."""
    x = design(spline.terms, cells[0])
    mode, hessian = newton(x, cells[1], spline.coefficients)
    noise = rng.standard_normal((draws, len(mode)))
    drawn = mode + noise @ np.linalg.inv(np.linalg.cholesky(hessian))
    weights = softmax((np.square(noise).sum(axis=1) - deviance(drawn @ x, cells[1])) / 2)
    return weights @ logistic(drawn @ design(spline.terms, place))


def fully_bayesian(
    recipe: Recipe,
    posterior: Posterior,
    statistics: Statistics,
    values: np.ndarray,
    place: Location,
    draws: int = DRAWS,
) -> np.ndarray:
    """The probability of cancer, where `posterior` is the empirical fit to `statistics`."""
    rng = np.random.default_rng(0)

    def within(region: Region, zone: Zone) -> np.ndarray:
        benign, cancer = (
            np.asarray(
                logsumexp([one.log_density(values, place) for one in _normal_draws(t, rng, draws)], axis=0)
            )
            for t in (region.benign, region.cancer)
        )
        cells = occupied(recipe.risk_variables, statistics.sums["risk", zone])
        return logistic(logit(_mean_probability(region.risk, cells, place, rng, draws)) + cancer - benign)

    if isinstance(posterior, Region):
        return within(posterior, None)
    cells = occupied(recipe.zone_variables, statistics.sums["zones",])
    share = _mean_probability(posterior.zone, cells, place, rng, draws)
    return share * within(posterior.peripheral, 1) + (1 - share) * within(posterior.central, 2)
