"""One class's density from sums of products alone, with voxels that lack some parameters included."""

from collections.abc import Mapping, Sequence

import numpy as np

from ....operators.classify.splines import Term
from ....operators.classify.student import StudentT, missing_patterns
from .stepwise import Step, stepwise

Known = tuple[int, ...]
Moments = Mapping[
    Known, np.ndarray
]  # For each set of known features, Z Zᵀ with Z the terms and the features.

GCV_PENALTY = 4.0  # Degrees of freedom a term, as in polymars.
SINGULAR = 1e-7  # The least eigenvalue of a sound correlation matrix.


class SingularError(Exception):
    """The voxels are too few, or a feature is constant, absent or a copy of others."""


def moments(x: np.ndarray, values: np.ndarray) -> dict[Known, np.ndarray]:
    """Of terms `x` (terms, voxels) and `values` (features, voxels). A missing value counts as 0."""
    both = np.vstack([x, np.where(np.isfinite(values), values, 0)])
    sums = {}
    for known, voxels in missing_patterns(values):
        if known.size:
            part = both if len(voxels) == both.shape[1] else both.take(voxels, axis=1)
            sums[tuple(known.tolist())] = part @ part.T
    return sums


def _restricted(sums: Moments, chosen: Sequence[int], features: int) -> Moments:
    kept = [*chosen, *range(-features, 0)]
    return {known: gram[np.ix_(kept, kept)] for known, gram in sums.items()}


def _completed(sums: Moments, coefficients: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The sums to expect had nothing been missing, if the means are splines of the first terms."""
    size, features = coefficients.shape
    total = np.zeros_like(next(iter(sums.values())))
    first = len(total) - features
    for pattern, gram in sums.items():
        known, lost = np.array(pattern), np.delete(np.arange(features), pattern)
        if lost.size:
            gain = np.linalg.solve(covariance[known][:, known], covariance[known][:, lost]).T
            fill = np.eye(len(total))
            fill[first + lost, :size] = coefficients[:, lost].T - gain @ coefficients[:, known].T
            fill[np.ix_(first + lost, first + known)] = gain
            unexplained = covariance[lost][:, lost] - gain @ covariance[known][:, lost]
            total[np.ix_(first + lost, first + lost)] += gram[0, 0] * unexplained
            gram = fill @ gram @ fill.T
        total += gram
    return total


def _regress(sums: Moments, features: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Maximum likelihood by EM, exact at once if nothing is missing: coefficients, covariance and XᵀX."""
    counts = np.array([sum(g[0, 0] for known, g in sums.items() if i in known) for i in range(features)])
    if not counts.all():
        raise SingularError
    raw = np.sum(list(sums.values()), axis=0)
    size = len(raw) - features
    coefficients = np.zeros((size, features))
    coefficients[0] = raw[0, size:] / counts
    squares = raw.diagonal()[size:] / counts
    variances = squares - np.square(coefficients[0])
    if (variances <= 1e-12 * squares).any():
        raise SingularError
    covariance, units = np.diag(variances), np.sqrt(np.outer(variances, variances))
    for _ in range(500):
        full = _completed(sums, coefficients, covariance)
        coefficients = np.linalg.solve(raw[:size, :size], full[:size, size:])
        before, covariance = covariance, (full[size:, size:] - full[size:, :size] @ coefficients) / raw[0, 0]
        if np.linalg.eigvalsh(covariance / units)[0] < SINGULAR:
            raise SingularError
        if counts.min() == raw[0, 0] or np.abs((covariance - before) / units).max() < 1e-6:
            break
    return coefficients, covariance, raw[:size, :size]


def choose_terms(
    terms: tuple[Term, ...], sums: Moments, features: int, largest: int, *, penalised: bool
) -> list[list[int]]:
    """For each limit on the size from 1 to `largest`, the terms of the features' means.

    If `penalised`, generalised cross-validation, which takes voxels as independent, may choose fewer.
    """
    means, covariance, _ = _regress(_restricted(sums, [0], features), features)
    full = _completed(sums, means, covariance)
    size, count = len(terms), full[0, 0]
    gram, cross = full[:size, :size], full[:size, size:] / np.sqrt(covariance.diagonal())
    squares = (full.diagonal()[size:] / covariance.diagonal()).sum()

    def fit(chosen: Sequence[int]) -> Step:
        rows, own = gram[list(chosen)], cross[list(chosen)]
        coefficients = np.linalg.solve(rows[:, chosen], own)
        loss = float(squares - (coefficients * own).sum())
        return Step(loss, coefficients, rows, gram.diagonal(), cross - rows.T @ coefficients)

    def criterion(met: tuple[float, list[int]]) -> float:
        return met[0] / max(1 - penalised * GCV_PENALTY * len(met[1]) / count, 1e-6) ** 2

    path = stepwise(terms, fit, largest)
    return [min(path[:limit], key=criterion)[1] for limit in range(1, largest + 1)]


def predictive(terms: Sequence[Term], chosen: Sequence[int], sums: Moments, features: int) -> StudentT:
    """Under the paper's priors: flat on the mean, inverse Wishart with δ = m - 1 and Ω = δ S / (n - 1).

    The degrees of freedom, n + δ - m + 1, are then n.
    """
    try:
        coefficients, covariance, gram = _regress(_restricted(sums, chosen, features), features)
    except np.linalg.LinAlgError as error:
        raise SingularError from error
    count = float(gram[0, 0])
    return StudentT(
        terms=tuple(terms[index] for index in chosen),
        coefficients=coefficients,
        leverage=np.linalg.inv(gram),
        scale=covariance * (1 + (features - 1) / max(count - 1, 1)),
        degrees=count,
    )
