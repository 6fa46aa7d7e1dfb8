"""Cross-validation by patient. A method sees the labels of its training patients alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from ....operators.grade.model import HIGH_GRADE, SIGNIFICANT
from ....operators.grade.ppmm import UNKNOWN
from ..metrics import Estimate, auc, bootstrap
from ..progress import progress
from .hierarchy import fit_pairs, prevalence, with_ppmm
from .samples import Samples

PPMM = " + PPMM"
FOLDS = 3
PARALLEL_FROM = 30  # Folds. For fewer, starting the processes costs more than they save.

Scores = dict[str, np.ndarray]  # By method.
# (samples, stage, mask of the training samples) to each method's probabilities for the other samples.
Methods = Callable[[Samples, str, np.ndarray], Scores]


@dataclass(frozen=True, eq=False)
class Validated:
    samples: Samples
    scores: Mapping[str, Scores]  # By stage. Each is (repeats, samples), NaN where there is none.
    thresholds: np.ndarray  # (repeats, samples): of detection, from the fold's training patients.

    def deployed(self, method: str) -> str:
        """The name of its form of detection that `run` uses."""
        return method + PPMM * bool(self.samples.layouts)

    def judged(self, stage: str, method: str, detector: str) -> np.ndarray:
        """The scores that count: of labelled samples and, for the grade, where `detector` found cancer."""
        counts = self.samples.labels[stage] != UNKNOWN
        if stage == HIGH_GRADE:
            counts = counts & (self.scores[SIGNIFICANT][self.deployed(detector)] >= self.thresholds)
        return np.where(counts, self.scores[stage][method], np.nan)

    def auc(self, stage: str, scores: np.ndarray) -> Estimate:
        """Of all repeats together, with an interval from resampling patients."""
        repeats, rows = np.nonzero(np.isfinite(scores))
        labels, patients = self.samples.labels[stage][rows], self.samples.patients[rows]
        return bootstrap(auc, labels, scores[repeats, rows], patients=patients)


def leave_one_out(samples: Samples) -> np.ndarray:
    """(1, samples): the fold of each sample."""
    return np.unique(samples.patients, return_inverse=True)[1][None]


def threefold(samples: Samples, repeats: int) -> np.ndarray:
    """(repeats, samples). Patients with cancer, and those with high grade, are dealt out evenly."""
    (patient,) = leave_one_out(samples)
    strata = sum((np.bincount(patient, labels == 1) > 0) * 1 for labels in samples.labels.values())
    shuffled = strata + np.random.default_rng(0).random((repeats, patient.max() + 1))
    return (shuffled.argsort(axis=1).argsort(axis=1) % FOLDS)[:, patient]


def cross_validate(samples: Samples, folds: np.ndarray, methods: Methods, description: str) -> Validated:
    stages = [stage for stage in (SIGNIFICANT, HIGH_GRADE) if samples.enough_patients(stage)]
    tests = [(repeat, row == fold) for repeat, row in enumerate(folds) for fold in np.unique(row)]
    pool = Parallel(-1 if len(tests) >= PARALLEL_FROM else 1, return_as="generator")
    results: Any = pool(delayed(_fold)(samples, stages, ~test, methods) for _, test in tests)
    scores: dict[str, Scores] = {stage: {} for stage in stages}
    thresholds = np.empty(folds.shape)
    for (repeat, test), found in zip(tests, progress(results, description, len(tests)), strict=True):
        thresholds[repeat, test] = prevalence(samples.labels[SIGNIFICANT][~test])
        for stage, method, values in found:
            scores[stage].setdefault(method, np.full(folds.shape, np.nan))[repeat, test] = values
    return Validated(samples, scores, thresholds)


def _fold(samples: Samples, stages: Sequence[str], train: np.ndarray, methods: Methods) -> list[Any]:
    blind = replace(samples, labels={s: np.where(train, y, UNKNOWN) for s, y in samples.labels.items()})
    return [(stage, *scored) for stage in stages for scored in _scored(blind, stage, train, methods)]


def _scored(
    samples: Samples, stage: str, train: np.ndarray, methods: Methods
) -> Iterator[tuple[str, np.ndarray]]:
    if not {0, 1} <= set(samples.labels[stage].tolist()):
        return
    pairs = fit_pairs(samples, train) if stage == SIGNIFICANT and samples.layouts else None
    for method, values in methods(samples, stage, train).items():
        yield method, values
        if pairs is not None:
            spread = np.full(len(train), np.nan)
            spread[~train] = values
            yield method + PPMM, with_ppmm(samples, spread, pairs)[~train]
