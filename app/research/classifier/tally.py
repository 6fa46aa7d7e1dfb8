"""The accuracy of one model on patients left out, gathered patient by patient."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ....operators.classify.classification import Classification
from ..metrics import Estimate, auc, bootstrap, sensitivity
from .examples import WHOLE_COVERAGE, Example
from .scoring import gland_weights, true_lesions

SPECIFICITIES = np.linspace(1, 0, 101)
PROBABILITY_EDGES = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 1])


@dataclass
class VoxelTally:
    """Over the patients whose gland has both classes, in one order, so that two tallies are paired."""

    areas: list[float] = field(default_factory=list)
    s90s: list[float] = field(default_factory=list)
    curves: list[np.ndarray] = field(default_factory=list)

    def add(self, truth: np.ndarray, scores: np.ndarray) -> None:
        self.areas.append(auc(truth, scores))
        self.s90s.append(float(sensitivity(truth, scores)))
        self.curves.append(sensitivity(truth, scores, SPECIFICITIES))

    @cached_property
    def auc(self) -> Estimate:
        return bootstrap(known_mean, self.areas)

    @cached_property
    def s90(self) -> Estimate:
        return bootstrap(known_mean, self.s90s)


def known_mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if known.size else np.nan


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    has_cancer: bool
    whole: bool  # Nearly all of the gland was assessed.
    gland_ml: float
    score: float
    threshold: float
    found: np.ndarray  # For each true lesion, the score of the best candidate that finds it, or -1.
    false: np.ndarray  # The scores of the candidates that find none.

    def counts(self) -> tuple[int, int, int]:
        """True lesions, those found, and false lesions."""
        least = self.threshold
        return self.found.size, int((self.found >= least).sum()), int((self.false >= least).sum())


@dataclass
class PatientTally:
    outcomes: list[Outcome] = field(default_factory=list)
    # In each band of probability, at whole-gland prevalence: the weight, the predicted cancer and the true.
    bands: np.ndarray = field(default_factory=lambda: np.zeros((3, len(PROBABILITY_EDGES) - 1)))

    def add(self, example: Example, result: Classification, threshold: float) -> None:
        hits = true_lesions(result.candidates, len(result.scores), example)
        scores = np.where(result.faint, -1, result.scores)
        found = [scores[hits == one].max(initial=-1) for one in np.unique(example.lesions) if one]
        self.outcomes.append(
            Outcome(
                name=example.name,
                has_cancer=example.has_cancer,
                whole=example.coverage >= WHOLE_COVERAGE,
                gland_ml=example.voxels.gland_ml,
                score=float(result.scores[0]),
                threshold=threshold,
                found=np.array(found),
                false=scores[hits == 0],
            )
        )
        probability, weights = example.of_gland(result.probability), gland_weights(example)
        for row, values in zip(self.bands, (1, probability, example.truth), strict=True):
            row += np.histogram(probability, PROBABILITY_EDGES, weights=weights * values)[0]

    def auroc(self, *, volume_alone: bool = False) -> Estimate:
        scores = [-one.gland_ml if volume_alone else one.score for one in self.outcomes]
        return bootstrap(auc, [one.has_cancer for one in self.outcomes], scores)

    def detection(self) -> tuple[Estimate, Estimate]:
        """The share of lesions found, and false lesions a patient, at the model's threshold."""
        true, found, false = np.transpose([one.counts() for one in self.outcomes])
        share = bootstrap(lambda n, hit: hit.sum() / n.sum() if n.any() else np.nan, true, found)
        return share, bootstrap(known_mean, false)

    def trade_off(self, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same two figures at each threshold."""
        found, false = (
            np.hstack([getattr(one, part) for one in self.outcomes]) for part in ("found", "false")
        )
        least = thresholds[:, None]
        return (found >= least).mean(axis=1), (false >= least).sum(axis=1) / len(self.outcomes)
