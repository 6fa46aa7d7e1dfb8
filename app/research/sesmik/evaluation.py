"""The paper's two experiments, detection and grading, as a report."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import wilcoxon
from sklearn.metrics import roc_curve

from ....operators.grade.model import HIGH_GRADE, SIGNIFICANT
from ..folders import make_folder
from ..metrics import auc
from ..page import Section, Table, write_report
from .comparators import compare, sesmik_name
from .figures import probability_maps, roc_figure
from .samples import MIN_PATIENTS, Samples, read_samples
from .training import STAGE_TITLES, VALIDATION_TREES
from .validation import Validated, cross_validate, leave_one_out, threefold

REPEATS = 25
MAX_LEFT_OUT_PATIENTS = 300  # Above it, leave-one-out takes hours and tells no more than threefold.
MEASURES = ("auc", "accuracy")
LEAVE_ONE_OUT, THREEFOLD = "leave_one_out", "threefold"
HOW_TO_READ = (
    "The AUC is of all held-out scores together, with a 95% interval from resampling patients. The means and "
    "deviations are over runs: a patient in leave-one-out, and a repeat in threefold. Accuracy is at the "
    "operating point, where the ROC curve comes nearest to the corner. Wilcoxon's signed-rank test compares "
    "the runs of each method with those of SeSMiK-GE, and Bonferroni's correction is for all tests of the "
    "table. Repeats share their patients, so in threefold that test shows only that a gap is steady between "
    "splits. The bootstrap p, which is not corrected, asks whether it would hold in other patients."
)


def evaluate_sesmik(folder: Path, output: Path) -> Path:
    """Writes the report on a findings folder or a cohort with spectroscopy, and gives its path."""
    samples = read_samples(folder)
    return write_report(make_folder(output), "SeSMiK-GE", list(report_sections(samples)))


def report_sections(
    samples: Samples, repeats: int = REPEATS, trees: int = VALIDATION_TREES
) -> Iterator[Section]:
    patients = len(set(samples.patients))
    schemes = {LEAVE_ONE_OUT: leave_one_out(samples)} if patients <= MAX_LEFT_OUT_PATIENTS else {}
    schemes[THREEFOLD] = threefold(samples, repeats)
    runs = {
        scheme: cross_validate(samples, folds, partial(compare, trees=trees), scheme.replace("_", "-"))
        for scheme, folds in schemes.items()
    }
    first = next(iter(runs.values()))
    detector = first.deployed(sesmik_name())
    counts = [
        (title, *(int(np.sum(samples.labels[stage] == label)) for label in (1, 0)))
        for stage, title in STAGE_TITLES.items()
    ]
    yield Section(
        "Samples",
        f"{len(samples.matrix)} {samples.kind} of {patients} patients, with the channels "
        f"{', '.join(samples.channels)}. Threefold cross-validation is repeated {repeats} times. "
        + HOW_TO_READ,
        [Table("samples", ("stage", "positive", "negative"), counts)],
    )
    for stage, title in STAGE_TITLES.items():
        for scheme, validated in runs.items():
            heading = f"{title}, {scheme.replace('_', '-')}"
            scores = {
                name: validated.judged(stage, name, sesmik_name()) for name in validated.scores.get(stage, ())
            }
            if not scores or not samples.enough_patients(stage, scores[sesmik_name()]):
                yield Section(heading, f"Fewer than {MIN_PATIENTS} patients of a class could be scored.")
                continue
            reference = detector if stage == SIGNIFICANT else sesmik_name()
            tables = _tables(validated, stage, scheme, scores, reference)
            text = f"Among the graded samples that {detector} detected." if stage == HIGH_GRADE else ""
            yield Section(heading, text, tables, [roc_figure(samples.labels[stage], scores)])
    if samples.layouts:
        text = "Held out, on the slice with most cancer. Dots mark the truth; grey was not detected."
        yield Section("Probability maps", text, figures=list(probability_maps(first, sesmik_name())))


def _tables(
    validated: Validated, stage: str, scheme: str, scores: Mapping[str, np.ndarray], reference: str
) -> list[Table]:
    labels, patients = validated.samples.labels[stage], validated.samples.patients
    runs = patients if scheme == LEAVE_ONE_OUT else np.zeros(len(patients))
    pooled = {method: validated.auc(stage, values) for method, values in scores.items()}
    each = {method: per_run(labels, values, runs) for method, values in scores.items()}
    summary = [
        (
            method,
            estimate.value,
            *estimate.interval,
            *(x for m in MEASURES for x in _mean_and_sd(each[method][m])),
        )
        for method, estimate in pooled.items()
    ]
    others = [method for method in scores if method != reference]
    tests = []
    for method in others:
        plain = [signed_rank_p(each[reference][measure], each[method][measure]) for measure in MEASURES]
        corrected = [min(p * len(others) * len(MEASURES), 1.0) for p in plain]
        values = (*plain, *corrected, pooled[reference].p_value(pooled[method]))
        tests.append((method, *(f"{p:.2g}" for p in values)))
    spreads = [f"{measure}_{part}" for measure in MEASURES for part in ("mean", "sd")]
    p_columns = [f"{measure}_p{kind}" for kind in ("", "_bonferroni") for measure in MEASURES]
    return [
        Table(f"{stage}_{scheme}", ("method", "auc", "auc_low", "auc_high", *spreads), summary),
        Table(f"{stage}_{scheme}_tests", (f"{reference} against", *p_columns, "auc_p_bootstrap"), tests),
    ]


def per_run(labels: np.ndarray, scores: np.ndarray, runs: np.ndarray) -> dict[str, np.ndarray]:
    """AUC and accuracy for each repeat (a row of `scores`) and, inside it, each of `runs`."""
    found = []
    for repeat in scores:
        scored = np.isfinite(repeat)
        right = (repeat >= operating_point(labels[scored], repeat[scored])) == labels
        for rows in (scored & (runs == run) for run in np.unique(runs)):
            found.append((auc(labels[rows], repeat[rows]), right[rows].mean() if rows.any() else np.nan))
    return dict(zip(MEASURES, np.transpose(found), strict=True))


def operating_point(labels: np.ndarray, scores: np.ndarray) -> float:
    if len(set(labels)) < 2:
        return 0.5
    false_rate, true_rate, thresholds = roc_curve(labels, scores, drop_intermediate=False)
    return thresholds[np.hypot(false_rate, 1 - true_rate).argmin()]


def signed_rank_p(ours: np.ndarray, theirs: np.ndarray) -> float:
    gaps = np.round(ours - theirs, 12)
    gaps = gaps[np.isfinite(gaps) & (gaps != 0)]
    return float(np.asarray(wilcoxon(gaps))[1]) if gaps.size else 1.0


def _mean_and_sd(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return float(known.mean()) if known.size else np.nan, float(
        known.std(ddof=1)
    ) if known.size > 1 else np.nan
