"""Calibration, the lesion score and its threshold, all fitted to maps of patients left out."""

from dataclasses import dataclass, field

import numpy as np

from ....operators.classify.lesions import MEASURES, find_candidates
from ....operators.classify.splines import Logistic, design, logit
from .examples import Example
from .logistic import newton

LEAST_OVERLAP = 0.1  # Intersection over union that finds a lesion, as in the PI-CAI challenge.
LOG_ODDS_EDGES = np.linspace(-12, 8, 81)
FALSE_LESIONS_A_PATIENT = 1 / 3  # The threshold is the least that keeps to this.
THRESHOLD_RANGE = (0.1, 0.5)

# Normal priors, which keep the fits sensible in a cohort of a few patients.
SCORE_PRIOR, SCORE_PRECISION = np.array([-1.5, 0.7, 1.0, 0.0]), np.array([0.1, 1.0, 0.5, 2.0])
CALIBRATION_PRIOR, CALIBRATION_PRECISION = np.array([0.0, 1.0]), 0.1


def true_lesions(candidates: np.ndarray, count: int, example: Example) -> np.ndarray:
    """For each candidate from 1 to `count`, the label of the true lesion that it finds, or 0."""
    kinds = int(example.lesions.max()) + 1
    pairs = candidates.astype(np.intp).ravel() * kinds + example.lesions.ravel()
    both = np.bincount(pairs, minlength=(count + 1) * kinds).reshape(-1, kinds)
    overlap = both / np.maximum(both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both, 1)
    overlap[:, 0] = LEAST_OVERLAP
    return overlap[1:].argmax(axis=1)


def gland_weights(example: Example) -> np.ndarray:
    """For the scored voxels: weights that sum to 1, and give cancer its share of the whole gland."""
    cancer, share = example.truth, example.whole.cancer.mean()
    return np.where(cancer, share / max(cancer.sum(), 1), (1 - share) / max((~cancer).sum(), 1))


@dataclass
class Outcomes:
    """What became of patients that the posterior had not seen."""

    voxels: np.ndarray = field(default_factory=lambda: np.zeros((2, len(LOG_ODDS_EDGES) - 1)))
    measures: list[np.ndarray] = field(default_factory=list)
    found: list[np.ndarray] = field(default_factory=list)
    false: list[np.ndarray] = field(default_factory=list)  # Would be a false lesion, given the score.

    def add(self, example: Example, smoothed: np.ndarray) -> None:
        cancer, weights = example.truth, gland_weights(example)
        log_odds = logit(example.of_gland(smoothed)).clip(*LOG_ODDS_EDGES[[0, -1]])
        for row, own in zip(self.voxels, (~cancer, cancer), strict=True):
            row += np.histogram(log_odds[own], LOG_ODDS_EDGES, weights=weights[own])[0]
        candidates = find_candidates(smoothed, example.voxels)
        self.measures.append(np.array([candidates.measures[name] for name in MEASURES]))
        self.found.append(true_lesions(candidates.labels, self.measures[-1].shape[1], example) > 0)
        self.false.append(~self.found[-1] & (not candidates.faint))

    def calibration(self) -> Logistic:
        terms = ((), (("log_odds", None),))
        x = design(terms, {"log_odds": (LOG_ODDS_EDGES[1:] + LOG_ODDS_EDGES[:-1]) / 2})
        counts = self.voxels * 100  # A gland holds about this many independent patches.
        return Logistic(
            terms=terms, coefficients=newton(x, counts, CALIBRATION_PRIOR, CALIBRATION_PRECISION)[0]
        )

    def lesion_score(self) -> tuple[Logistic, float]:
        """The chance that a candidate is a true lesion, and the least chance worth reporting."""
        terms = ((), *(((name, None),) for name in MEASURES))
        measures, found = dict(zip(MEASURES, np.hstack(self.measures), strict=True)), np.hstack(self.found)
        counts = np.array([~found, found], float)
        score = Logistic(
            terms=terms, coefficients=newton(design(terms, measures), counts, SCORE_PRIOR, SCORE_PRECISION)[0]
        )
        false = np.append(-np.sort(-score.probability(measures)[np.hstack(self.false)]), 0)
        allowed = min(int(FALSE_LESIONS_A_PATIENT * len(self.found)), len(false) - 1)
        return score, float(np.clip(np.ceil(false[allowed] * 100) / 100, *THRESHOLD_RANGE))
