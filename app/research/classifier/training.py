"""Trains one recipe. Whatever is tuned is tuned on patients that the fit in hand has not seen."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....operators.classify.checks import summaries
from ....operators.classify.features import feature_values
from ....operators.classify.model import Model
from ....operators.classify.posterior import Posterior
from ....operators.classify.smoothing import Smoother
from ....operators.classify.splines import Logistic
from ....operators.domain.errors import DataError
from ..cohort import some
from ..metrics import auc
from .examples import FOLDS, Example, Examples
from .fitting import Structure, choose_structures, fit_posterior
from .moments import SingularError
from .recipes import Recipe
from .scoring import Outcomes
from .statistics import Statistics, patient_statistics, regions

Folds = frozenset[int]
EVERY_FOLD = frozenset(range(FOLDS))
TYPICAL_PERCENTILES, TYPICAL_SLACK = (1, 99), 1.15


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    structure: Structure
    tuning: np.ndarray  # (sizes, smoothers): the mean AUC of patients left out.


class Trainer:
    def __init__(self, recipe: Recipe, examples: Examples, zone: Logistic) -> None:
        self.recipe, self.examples, self.zone = recipe, examples, zone
        self.folds = [Statistics() for _ in range(FOLDS)]
        self._summaries: dict[str, list[float]] = defaultdict(list)
        self._fits: dict[Folds, list[tuple[Structure, Posterior]] | None] = {}
        for entry in examples.entries:
            example = examples.load(entry)
            self.folds[entry.fold] += patient_statistics(recipe, example)
            for key, value in summaries(recipe.features, example.voxels).items():
                self._summaries[key].append(value)

    def statistics(self, folds: Folds = EVERY_FOLD) -> Statistics:
        return sum((self.folds[fold] for fold in sorted(folds)), Statistics())

    def train(self, folds: Folds = EVERY_FOLD) -> Trained:
        recipe, own = self.recipe, self._fitted(folds)
        if own is None:
            raise self._refusal(folds)
        # A fold that the others cannot do without is scored by the fit that has seen it.
        inner = {fold: self._fitted(folds - {fold}) for fold in sorted(folds)}
        posteriors = {fold: [posterior for _, posterior in fits or own] for fold, fits in inner.items()}
        tuning = self._tuning(posteriors)
        size, width = (int(index) for index in np.unravel_index(tuning.argmax(), tuning.shape))
        outcomes = Outcomes()
        for fold, fits in posteriors.items():
            for example in self._patients(fold):
                outcomes.add(
                    example,
                    recipe.smoothers[width](unsmoothed(self.recipe, fits[size], example), example.voxels),
                )
        lesion_score, threshold = outcomes.lesion_score()
        model = Model(
            family=recipe.name,
            features=recipe.features,
            margin_mm=recipe.margin_mm,
            zone=self.zone,
            posterior=own[size][1],
            smoother=recipe.smoothers[width],
            calibration=outcomes.calibration() if recipe.calibrated else None,
            lesion_score=lesion_score,
            threshold=threshold,
            prevalence=float(np.mean([e.has_cancer for e in self.examples.entries if e.fold in folds])),
            typical={key: _typical(values) for key, values in self._summaries.items()},
        )
        return Trained(model, own[size][0], tuning)

    def leave_one_out(self) -> Iterator[tuple[Example, Model, Statistics]]:
        """Each assessed patient, with a model that owes it nothing, and the statistics of the others.

        The posterior is fitted to all the others. Terms, tuning and scores come from the other folds alone.
        """
        total = self.statistics()
        for fold in sorted({entry.fold for entry in self.examples.entries if entry.assessed}):
            tuned = self.train(EVERY_FOLD - {fold})
            for example in self._patients(fold):
                others = total - patient_statistics(self.recipe, example)
                posterior = fit_posterior(self.recipe, others, tuned.structure)
                yield example, tuned.model.model_copy(update={"posterior": posterior}), others

    def _patients(self, fold: int, *, scorable: bool = False) -> Iterator[Example]:
        return (
            one.within(self.recipe.margin_mm) for one in self.examples.assessed({fold}, scorable=scorable)
        )

    def _fitted(self, folds: Folds) -> list[tuple[Structure, Posterior]] | None:
        """A fit of each size, or None if these folds do not allow one."""
        if folds not in self._fits:
            statistics = self.statistics(folds)
            try:
                structures = choose_structures(self.recipe, statistics)
                self._fits[folds] = [(one, fit_posterior(self.recipe, statistics, one)) for one in structures]
            except SingularError:
                self._fits[folds] = None
        return self._fits[folds]

    def _tuning(self, posteriors: dict[int, list[Posterior]]) -> np.ndarray:
        areas = []
        for fold, fits in posteriors.items():
            for example in self._patients(fold, scorable=True):
                maps = [unsmoothed(self.recipe, posterior, example) for posterior in fits]
                areas.append([[smoothed_auc(s, one, example) for s in self.recipe.smoothers] for one in maps])
        return np.mean(areas, axis=0) if areas else np.zeros((1, 1))

    def _refusal(self, folds: Folds) -> DataError:
        cases = some([entry.name for entry in self.examples.entries if entry.fold in folds])
        statistics, parameters = (
            self.statistics(folds),
            [feature.parameter for feature in self.recipe.features],
        )
        for zone in regions(self.recipe):
            place = {None: "the gland", 1: "the peripheral zone", 2: "the central gland"}[zone]
            for cancer, tissue in ((True, "cancer"), (False, "benign tissue")):
                known = {index for key in statistics.moments(zone, cancer=cancer) for index in key}
                if not known:
                    return DataError(
                        f"Cases {cases} have one class only: none has measured {tissue} in {place}."
                    )
                if lacking := [name for index, name in enumerate(parameters) if index not in known]:
                    return DataError(
                        f"None of cases {cases} has {lacking[0]} measured in {tissue} in {place}."
                    )
        return DataError(
            f"In cases {cases}, the covariance of {', '.join(parameters)} is singular: "
            "one is constant in a class, or a copy of another, or a class has too few voxels."
        )


def unsmoothed(recipe: Recipe, posterior: Posterior, example: Example) -> np.ndarray:
    return posterior.probability(feature_values(recipe.features, example.voxels), example.voxels.location)


def smoothed_auc(smoother: Smoother, probability: np.ndarray, example: Example) -> float:
    return auc(example.truth, example.of_gland(smoother(probability, example.voxels)))


def _typical(values: list[float]) -> tuple[float, float]:
    low, high = np.percentile(values, TYPICAL_PERCENTILES)
    return float(low / TYPICAL_SLACK), float(high * TYPICAL_SLACK)
