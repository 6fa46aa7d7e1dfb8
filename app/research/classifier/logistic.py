"""Logistic splines, fitted to counts of voxels in the cells of a lattice over the gland."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ....operators.classify.coordinates import RANGES
from ....operators.classify.splines import Location, Logistic, Term, design, logistic
from .stepwise import Step, candidates, stepwise

CELLS_A_UNIT = {"c": 6}
OTHER_CELLS_A_UNIT = 12
RIDGE = 1e-6  # Of the mean count: it keeps the fit finite where a region holds one class only.


def _edges(name: str) -> np.ndarray:
    low, high = RANGES[name]
    return np.linspace(low, high, round((high - low) * CELLS_A_UNIT.get(name, OTHER_CELLS_A_UNIT)) + 1)


@cache
def _centres(variables: tuple[str, ...]) -> Location:
    middles = [(edges[1:] + edges[:-1]) / 2 for edges in map(_edges, variables)]
    grids = np.meshgrid(*middles, indexing="ij")
    return {"cell": np.zeros(grids[0].size if grids else 1)} | {
        name: grid.ravel() for name, grid in zip(variables, grids, strict=True)
    }


def cell_counts(
    variables: tuple[str, ...], location: Location, positive: np.ndarray, among: np.ndarray
) -> np.ndarray:
    """(2, cells): the voxels of `among` that are not `positive`, and those that are."""
    cells, total = positive[among].astype(np.intp), 1
    for name in variables:
        edges = _edges(name)
        count = len(edges) - 1
        place = ((location[name][among] - edges[0]) / (edges[1] - edges[0])).astype(np.intp)
        cells, total = cells * count + place.clip(0, count - 1), total * count
    return np.bincount(cells, minlength=2 * total).reshape(2, total).astype(float)


def deviance(log_odds: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return 2 * (np.logaddexp(0, log_odds) @ counts.sum(axis=0) - log_odds @ counts[1])


def newton(
    x: np.ndarray, counts: np.ndarray, prior: np.ndarray | None = None, precision: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Logistic regression of `counts` (2, rows) on `x` (terms, rows): the coefficients and the Hessian.

    The coefficients have a normal prior about `prior`, flat by default, and the search starts there.
    """
    trials = counts.sum(axis=0)
    centre = np.zeros(len(x)) if prior is None else prior
    penalty = np.diag(np.broadcast_to(precision + RIDGE * trials.mean(), len(x)))

    def loss(beta: np.ndarray) -> float:
        return float(deviance(beta @ x, counts) + (beta - centre) @ penalty @ (beta - centre))

    beta, current, hessian = centre, loss(centre), penalty
    for _ in range(100):
        fitted = logistic(beta @ x)
        hessian = x * (trials * fitted * (1 - fitted)) @ x.T + penalty
        change = np.linalg.solve(hessian, x @ (counts[1] - trials * fitted) - penalty @ (beta - centre))
        while (new := loss(beta + change)) > current and np.abs(change).max() > 1e-9:
            change /= 2
        beta, current = beta + change, new
        if np.abs(change).max() < 1e-4:
            break
    return beta, hessian


def occupied(variables: tuple[str, ...], counts: np.ndarray) -> tuple[Location, np.ndarray]:
    """The centres and counts of the cells that hold a voxel."""
    used = counts.sum(axis=0) > 1e-9
    return {name: values[used] for name, values in _centres(variables).items()}, counts[:, used]


def fit_logistic(
    variables: tuple[str, ...], terms: Sequence[Term], counts: np.ndarray, start: np.ndarray | None = None
) -> Logistic:
    centres, counts = occupied(variables, counts)
    return Logistic(terms=tuple(terms), coefficients=newton(design(terms, centres), counts, start)[0])


def choose_logistic(variables: tuple[str, ...], counts: np.ndarray, largest: int) -> Logistic:
    """The spline of `largest` terms at most that has the least BIC."""
    terms = candidates(variables)
    centres, counts = occupied(variables, counts)
    x, trials = design(terms, centres), counts.sum(axis=0)
    squares, latest = np.square(x), np.zeros(len(terms))

    def fit(chosen: Sequence[int]) -> Step:
        rows = x[list(chosen)]
        beta = newton(rows, counts, latest[list(chosen)])[0]
        latest[:], latest[list(chosen)] = 0, beta
        fitted = logistic(beta @ rows)
        weights = trials * fitted * (1 - fitted) + RIDGE
        slope = x @ (counts[1] - trials * fitted)
        loss = float(deviance(beta @ rows, counts))
        return Step(loss, beta[:, None], rows * weights @ x.T, squares @ weights, slope[:, None])

    path = stepwise(terms, fit, largest)
    chosen = min(path, key=lambda met: met[0] + np.log(trials.sum()) * len(met[1]))[1]
    return Logistic(terms=tuple(terms[index] for index in chosen), coefficients=newton(x[chosen], counts)[0])
