"""Accuracy, and its uncertainty from resampling patients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

BOOTSTRAPS = 1000
SPECIFICITY = 0.9


def _by_class(labels: ArrayLike, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    labels, scores = np.asarray(labels, bool), np.asarray(scores)
    return np.sort(scores[~labels]), scores[labels]


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The area under the ROC curve, NaN with one class. Tuning calls it too often for scikit-learn's."""
    negative, positive = _by_class(labels, scores)
    if not (negative.size and positive.size):
        return np.nan
    beaten = np.searchsorted(negative, positive, "left") + np.searchsorted(negative, positive, "right")
    return float(beaten.mean() / (2 * negative.size))


def cut_off(labels: ArrayLike, scores: ArrayLike, specificity: ArrayLike = SPECIFICITY) -> np.ndarray:
    """The least score that at least this share of the negatives do not exceed."""
    return np.quantile(_by_class(labels, scores)[0], np.asarray(specificity), method="inverted_cdf")


def sensitivity(labels: ArrayLike, scores: ArrayLike, specificity: ArrayLike = SPECIFICITY) -> np.ndarray:
    """At each specificity, by default S90. NaN with one class."""
    negative, positive = _by_class(labels, scores)
    if not (negative.size and positive.size):
        return np.full(np.shape(specificity), np.nan)
    return (
        1 - np.searchsorted(np.sort(positive), cut_off(labels, scores, specificity), "right") / positive.size
    )


@dataclass(frozen=True, eq=False)
class Estimate:
    """A figure, and its value in each bootstrap sample. It prints with its 95% percentile interval."""

    value: float
    samples: np.ndarray

    @property
    def interval(self) -> tuple[float, float]:
        known = self.samples[np.isfinite(self.samples)]
        low, high = np.percentile(known, [2.5, 97.5]) if known.size else (np.nan, np.nan)
        return float(low), float(high)

    def p_value(self, other: "Estimate") -> float:
        """Two-sided and paired, against a figure that was bootstrapped on the same patients."""
        gaps = self.samples - other.samples
        gaps = gaps[np.isfinite(gaps)]
        return min(1.0, 2 * (1 + int(min((gaps <= 0).sum(), (gaps >= 0).sum()))) / (1 + gaps.size))

    def __str__(self) -> str:
        return "{:.3f} ({:.3f} to {:.3f})".format(self.value, *self.interval)


def bootstrap(
    statistic: Callable[..., float],
    *columns: ArrayLike,
    patients: ArrayLike | None = None,
    count: int = BOOTSTRAPS,
) -> Estimate:
    """`statistic(*columns)` on samples of whole patients. `patients` names each row's, if they share.

    The samples depend only on the patients, so two calls on the same patients are paired.
    """
    arrays = [np.asarray(column) for column in columns]
    owners = np.unique(np.arange(len(arrays[0])) if patients is None else patients, return_inverse=True)[1]
    total = int(owners.max()) + 1
    draws = np.random.default_rng(0).multinomial(total, np.full(total, 1 / total), size=count)
    picks = (np.repeat(np.arange(owners.size), times[owners]) for times in draws)
    samples = np.array([statistic(*(array[rows] for array in arrays)) for rows in picks], float)
    return Estimate(float(statistic(*arrays)), samples)
