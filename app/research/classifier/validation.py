"""Leaves each patient out of one model in turn, and runs the experiments on that patient."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import cast

import numpy as np

from ....operators.classify.classification import classify
from ....operators.classify.features import feature_values
from ....operators.classify.model import Model
from ....operators.classify.posterior import Region, TwoRegions
from ....operators.classify.splines import logit
from ....operators.classify.voxels import DIFFUSION, LEAST_VOXELS, Voxels
from ....operators.domain.volume import dice
from ..metrics import auc
from ..progress import progress
from .examples import WHOLE_COVERAGE, Example
from .full_bayes import fully_bayesian
from .statistics import Statistics
from .tally import PatientTally, VoxelTally
from .training import Trainer

ALL, COMPLETE = "all", "complete"
GIVEN_ZONES, FULLY_BAYESIAN, COMPOSITE = "zones given", "fully Bayesian", "linear composite"
GAPS = "8.6% of voxels lacking parameters"
MISSING_SHARE = 0.086  # As in the paper's data.


@dataclass(frozen=True, eq=False)
class LeftOut:
    trainer: Trainer
    example: Example
    model: Model
    others: Statistics

    def mapped(self, voxels: Voxels) -> np.ndarray:
        """The gland's probabilities, from a changed copy of the patient's voxels."""
        return self.example.of_gland(classify(self.model, voxels).probability)


Experiment = Callable[[LeftOut], Iterator[tuple[str, np.ndarray]]]  # Names, and scores of the gland's voxels.


@dataclass
class Validation:
    voxels: dict[str, VoxelTally] = field(default_factory=lambda: defaultdict(VoxelTally))
    patients: PatientTally = field(default_factory=PatientTally)
    maps: dict[str, np.ndarray] = field(default_factory=dict)  # Of the patients to be pictured.
    zones: list[tuple[float, float, float]] = field(default_factory=list)  # AUC, and Dice of each zone.
    agreement: list[tuple[float, float]] = field(default_factory=list)  # See `_slice_agreement`.


def validate(
    trainer: Trainer, experiments: Sequence[Experiment] = (), pictured: Collection[str] = ()
) -> Validation:
    seen, total = Validation(), sum(entry.assessed for entry in trainer.examples.entries)
    for example, model, others in progress(
        trainer.leave_one_out(), f"Validating {trainer.recipe.name}", total
    ):
        left_out, result = LeftOut(trainer, example, model, others), classify(model, example.voxels)
        seen.patients.add(example, result, model.threshold)
        if example.name in pictured:
            seen.maps[example.name] = result.probability
        if example.whole.zones.any():
            seen.zones.append(_zone_accuracy(example, model))
        truth, scores = example.truth, example.of_gland(result.probability)
        if example.coverage >= WHOLE_COVERAGE and model.calibration:
            seen.agreement += _slice_agreement(example, model, result.probability)
        if truth.any() and not truth.all():
            values = feature_values(model.features, example.voxels)[:, example.in_gland]
            complete = np.isfinite(values).all(axis=0)
            seen.voxels[ALL].add(truth, scores)
            seen.voxels[COMPLETE].add(truth[complete], scores[complete])
            for name, other in (variant for experiment in experiments for variant in experiment(left_out)):
                seen.voxels[name].add(truth, other)
    return seen


def _zone_accuracy(example: Example, model: Model) -> tuple[float, float, float]:
    """Of Mregion's own spline, or else of the atlas's, over the voxels that have a label."""
    spline = model.posterior.zone if isinstance(model.posterior, TwoRegions) else model.zone
    labelled = example.whole.zones > 0
    truth, share = example.whole.zones[labelled] == 1, spline.probability(example.whole.location)[labelled]
    return auc(truth, share), dice(truth, share > 0.5), dice(~truth, share <= 0.5)


def _slice_agreement(example: Example, model: Model, whole: np.ndarray) -> list[tuple[float, float]]:
    """The middle half of a gland's slices, each as if diffusion were known there alone.

    For each, the correlation of its log-odds with those from the whole gland, and the change in its peak.
    """
    voxels, found = example.voxels, []
    slices = np.nonzero(voxels.mask)[0]
    for index in range(len(voxels.mask) // 4, len(voxels.mask) - len(voxels.mask) // 4):
        alone = voxels.subset(slices == index)
        if np.count_nonzero(alone.depth_mm > 0) < LEAST_VOXELS:
            continue
        own = {
            name: np.nanpercentile(alone.values[name][alone.depth_mm > 0], [25, 50, 75])
            for name in alone.values.keys() & DIFFUSION
        }
        single = classify(model, replace(alone, quartiles={**alone.quartiles, **own})).probability[alone.mask]
        found.append(
            (
                np.corrcoef(logit(single), logit(whole[alone.mask]))[0, 1],
                single.max() - whole[alone.mask].max(),
            )
        )
    return found


def parameter_sets(left_out: LeftOut) -> Iterator[tuple[str, np.ndarray]]:
    """Integrating a parameter out gives the model of the others, so no set needs a fit of its own."""
    voxels, names = left_out.example.voxels, left_out.model.parameters
    for kept in (kept for size in range(1, len(names) + 1) for kept in combinations(names, size)):
        values = {name: voxels.values[name] for name in kept if name in voxels.values}
        yield " + ".join(kept), left_out.mapped(replace(voxels, values=values))


def gaps(left_out: LeftOut) -> Iterator[tuple[str, np.ndarray]]:
    """Patches of 4 mm lose one parameter or, as often, all but one."""
    voxels, rng = left_out.example.voxels, np.random.default_rng(list(left_out.example.name.encode()))
    slices, rows, columns = np.nonzero(voxels.mask)
    hit, chosen, most = rng.random((3, *voxels.mask.shape))[:, slices, rows // 4, columns // 4]
    values = {}
    for number, (name, own) in enumerate(voxels.values.items()):
        lost = ((chosen * len(voxels.values)).astype(int) == number) != (most < 0.5)
        values[name] = np.where((hit < MISSING_SHARE) & lost, np.nan, own)
    yield GAPS, left_out.mapped(replace(voxels, values=values))


def given_zones(left_out: LeftOut) -> Iterator[tuple[str, np.ndarray]]:
    example = left_out.example
    location = {**example.voxels.location, "given_zone": example.zones}
    yield GIVEN_ZONES, left_out.mapped(replace(example.voxels, location=location))


def full_bayes(left_out: LeftOut) -> Iterator[tuple[str, np.ndarray]]:
    recipe, voxels = left_out.trainer.recipe, left_out.example.voxels
    values = feature_values(recipe.features, voxels)
    drawn = fully_bayesian(recipe, left_out.model.posterior, left_out.others, values, voxels.location)
    yield FULLY_BAYESIAN, drawn[left_out.example.in_gland]


def composite(left_out: LeftOut) -> Iterator[tuple[str, np.ndarray]]:
    """Fisher's linear discriminant from Mbase's classes. A missing value takes the benign mean."""
    region = cast(Region, left_out.model.posterior)
    benign, cancer = region.benign, region.cancer
    weights = np.linalg.solve(benign.scale + cancer.scale, (cancer.coefficients - benign.coefficients)[0])
    centred = feature_values(left_out.model.features, left_out.example.voxels) - benign.coefficients.T
    yield COMPOSITE, (weights @ np.nan_to_num(centred))[left_out.example.in_gland]
