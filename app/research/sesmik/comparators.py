"""SeSMiK-GE and the strategies that the paper compares it with. All end in the same forest."""

import numpy as np
from scipy import special

from ....operators.grade.ppmm import UNKNOWN
from .hierarchy import DIMENSIONS, fit_stages, grow_forest, prevalence, stage_rows
from .samples import Samples
from .validation import Scores

ALL_DIMENSIONS = (10, DIMENSIONS, 20)
CONCATENATION, DECISION_FUSION = "Concatenation", "Decision fusion"


def sesmik_name(dimensions: int = DIMENSIONS) -> str:
    return f"SeSMiK-GE, d = {dimensions}"


def compare(samples: Samples, stage: str, train: np.ndarray, trees: int) -> Scores:
    tested = samples.matrix[~train]
    fitted = zip(ALL_DIMENSIONS, fit_stages(samples, stage, train, trees, ALL_DIMENSIONS), strict=True)
    scores = {sesmik_name(dimensions): one.probability(tested) for dimensions, one in fitted}

    rows = stage_rows(samples, stage, train) & (samples.labels[stage] != UNKNOWN)
    matrix, labels = samples.matrix[rows], samples.labels[stage][rows]
    prior = prevalence(labels)

    def forest_on(columns: np.ndarray) -> np.ndarray:
        """A sample with none of these columns gets the prior."""
        has, tested_has = (np.isfinite(side[:, columns]).any(axis=1) for side in (matrix, tested))
        if len(set(labels[has])) < 2:
            return np.full(len(tested), prior)
        forest = grow_forest(matrix[has][:, columns], labels[has], trees)
        return np.where(tested_has, np.asarray(forest.predict_proba(tested[:, columns]))[:, 1], prior)

    alone = {f"{name} alone": forest_on(samples.channel_names == name) for name in samples.channels}
    # The product rule: each channel multiplies the prior odds by its own ratio of likelihoods.
    gains = special.logit(np.clip(list(alone.values()), 1e-3, 1 - 1e-3)) - special.logit(prior)
    return {
        **scores,
        **alone,
        CONCATENATION: forest_on(np.isfinite(matrix).sum(axis=0) > 0),
        DECISION_FUSION: special.expit(special.logit(prior) + gains.sum(axis=0)),
    }
