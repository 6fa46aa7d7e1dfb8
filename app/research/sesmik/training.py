"""Trains a grade model, and records what its own cross-validation supports."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from ....operators.grade.model import MIN_AUC_BOUND, SIGNIFICANT, GradeModel, combination, save_model
from ..folders import make_folder
from ..model_files import write_with_card
from .hierarchy import DIMENSIONS, fit_pairs, fit_stages, prevalence
from .samples import MIN_PATIENTS, Samples, read_samples
from .validation import Scores, Validated, cross_validate, threefold

TREES = 400
VALIDATION_TREES = 100
REPEATS = 5
STAGE_TITLES = {"significant": "Cancer against benign", "high_grade": "High against low grade"}


def train_sesmik(folder: Path, output: Path) -> str:
    """Writes `output/grade/` from a findings folder or a cohort with spectroscopy, and returns its card."""
    samples = read_samples(folder)
    target = make_folder(output / "grade")
    model = train_model(samples)
    card = model_card(samples, model)
    write_with_card(target, partial(save_model, model), "SeSMiK-GE model", card)
    return card


def train_model(samples: Samples, repeats: int = REPEATS, trees: int = TREES) -> GradeModel:
    """The grade stage is left out unless some set of channels supports it."""
    methods = partial(_with_each_combination, trees=min(trees, VALIDATION_TREES))
    validated = cross_validate(samples, threefold(samples, repeats), methods, "Cross-validation")
    validation = {stage: dict(_figures(validated, stage)) for stage in validated.scores}
    everyone = np.ones(len(samples.matrix), bool)
    return GradeModel(
        kind=samples.kind,
        columns=samples.columns,
        stages={
            stage: next(fit_stages(samples, stage, everyone, trees))
            for stage, figures in validation.items()
            if stage == SIGNIFICANT or any(found["low"] > MIN_AUC_BOUND for found in figures.values())
        },
        validation=validation,
        threshold=round(prevalence(samples.labels[SIGNIFICANT]), 4),
        pairs=fit_pairs(samples, everyone).tolist() if samples.layouts else None,
        metavoxel_mm=samples.metavoxel_mm,
    )


def _combinations(samples: Samples) -> Iterator[tuple[str, ...]]:
    for size in range(len(samples.channels), 0, -1):
        yield from combinations(samples.channels, size)


def _with_each_combination(samples: Samples, stage: str, train: np.ndarray, trees: int) -> Scores:
    """One model, tested with each set of its channels, since a study may lack any of them."""
    (fitted,) = fit_stages(samples, stage, train, trees)
    tested, scores = samples.matrix[~train], {}
    for channels in _combinations(samples):
        kept = np.isin(samples.channel_names, channels)
        probability = fitted.probability(np.where(kept, tested, np.nan))
        scores[combination(channels)] = np.where(
            np.isfinite(tested[:, kept]).all(axis=1), probability, np.nan
        )
    return scores


def _figures(validated: Validated, stage: str) -> Iterator[tuple[str, dict[str, float]]]:
    """The worse of detection with and without PPMM, which can beat chance on the gland's shape alone."""
    for name in map(combination, _combinations(validated.samples)):
        forms = {name, validated.deployed(name)} if stage == SIGNIFICANT else {name}
        scores = [validated.judged(stage, form, name) for form in sorted(forms)]
        if validated.samples.enough_patients(stage, scores[0]):
            estimate = min((validated.auc(stage, one) for one in scores), key=lambda found: found.interval)
            low, high = estimate.interval
            yield name, {"auc": round(estimate.value, 3), "low": round(low, 3), "high": round(high, 3)}


def model_card(samples: Samples, model: GradeModel) -> str:
    weights = ", ".join(f"{name} {weight:.2f}" for name, weight in model.weights(SIGNIFICANT).items())
    lines = [
        "## The fit\n",
        f"Trained on {len(samples.matrix)} {samples.kind} of {len(set(samples.patients))} patients, "
        f"{np.sum(samples.labels[SIGNIFICANT] == 1)} of them labelled as cancer, with d = {DIMENSIONS}. "
        f"Kernel weights: {weights}.\n",
        "A stage appears in a study's results only if, with the channels that the study has, the lower 95% "
        f"bound of its AUC is above {MIN_AUC_BOUND}. The figures are from repeated threefold "
        "cross-validation by patient.\n",
        "| Stage | Channels | AUC (95% interval) | Reported |",
        "| --- | --- | --- | --- |",
    ]
    for stage, title in STAGE_TITLES.items():
        for name, found in model.validation.get(stage, {}).items():
            verdict = "yes" if model.supports(stage, name.split("+")) else "no"
            lines.append(
                f"| {title} | {name} | {'{auc:.3f} ({low:.3f} to {high:.3f})'.format(**found)} | {verdict} |"
            )
        if not model.validation.get(stage):
            lines.append(f"| {title} | any | fewer than {MIN_PATIENTS} patients in a class | no |")
    return "\n".join(lines) + "\n"
