"""Adaptive polynomial splines: terms are added one by one and then deleted, as in Kooperberg's polymars."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np

from ....operators.classify.coordinates import RANGES
from ....operators.classify.splines import Term

KNOTS = 5
COLLINEAR = 1e-7  # The share of a term's sum of squares that must lie outside the terms already chosen.


@cache
def candidates(variables: tuple[str, ...]) -> tuple[Term, ...]:
    """The constant, each variable and its hinges, and products. Knots are fixed, so statistics add up."""
    factors = [
        [(name, None), *((name, round(float(k), 4)) for k in np.linspace(*RANGES[name], KNOTS + 2)[1:-1])]
        for name in variables
    ]
    singles = [(factor,) for group in factors for factor in group]
    return ((), *singles, *(pair for groups in combinations(factors, 2) for pair in product(*groups)))


@cache
def _parents(terms: tuple[Term, ...]) -> np.ndarray:
    """[i, j] says that term i may stand only beside term j: itself with a factor, or a knot, less."""
    needs = np.zeros((len(terms), len(terms)), bool)
    index = {term: number for number, term in enumerate(terms)}
    for number, term in enumerate(terms):
        for place, (name, knot) in enumerate(term):
            needs[number, index[term[:place] + term[place + 1 :]]] = True
            if knot is not None:
                needs[number, index[(*term[:place], (name, None), *term[place + 1 :])]] = True
    return needs


@dataclass(frozen=True, eq=False)
class Step:
    """A fit of some terms, and the quadratic approximation of its loss along every candidate."""

    loss: float
    coefficients: np.ndarray  # (chosen, responses)
    curvature: np.ndarray  # (chosen, candidates)
    diagonal: np.ndarray  # (candidates,)
    slope: np.ndarray  # (candidates, responses)


def stepwise(
    terms: tuple[Term, ...], fit: Callable[[Sequence[int]], Step], largest: int
) -> list[tuple[float, list[int]]]:
    """The loss and the terms of the best spline met of each size, from 1 up.

    Additions go by the score statistic and deletions by Wald's. For least squares both are exact.
    """
    needs, chosen = _parents(terms), [0]
    best: dict[int, tuple[float, list[int]]] = {}

    def fitted() -> tuple[Step, np.ndarray]:
        step = fit(chosen)
        best[len(chosen)] = min(best.get(len(chosen), (np.inf, [])), (step.loss, sorted(chosen)))
        return step, np.linalg.inv(step.curvature[:, chosen])

    step, inverse = fitted()
    while len(chosen) < largest:
        free = step.diagonal - (inverse @ step.curvature * step.curvature).sum(axis=0)
        absent = ~np.isin(np.arange(len(terms)), chosen)
        allowed = np.flatnonzero(absent & ~needs[:, absent].any(axis=1) & (free > COLLINEAR * step.diagonal))
        if not allowed.size:
            break
        chosen.append(int(allowed[np.argmax(np.square(step.slope[allowed]).sum(axis=1) / free[allowed])]))
        step, inverse = fitted()
    while len(chosen) > 2:
        cost = np.square(step.coefficients).sum(axis=1) / inverse.diagonal()
        chosen.pop(int(np.argmin(np.where(needs[chosen][:, chosen].any(axis=0), np.inf, cost))))
        step, inverse = fitted()
    return [best[size] for size in sorted(best)]
