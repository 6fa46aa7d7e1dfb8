"""The evaluation's page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ..metrics import bootstrap
from ..page import Section, Table
from . import figures
from .examples import Entry, Example
from .recipes import SHIPPED, Recipe
from .tally import PROBABILITY_EDGES, VoxelTally, known_mean
from .validation import ALL, COMPLETE, COMPOSITE, FULLY_BAYESIAN, GAPS, GIVEN_ZONES, Validation


@dataclass(frozen=True, eq=False)
class Evaluation:
    entries: Sequence[Entry]
    parameters: Sequence[str]
    flat: bool
    pictured: Sequence[Example]
    models: dict[str, Validation] = field(default_factory=dict)
    tuning: list[tuple[Recipe, np.ndarray]] = field(default_factory=list)
    ablations: dict[str, Validation] = field(default_factory=dict)


def sections(found: Evaluation) -> Iterator[Section]:
    models, entries = found.models, found.entries
    yield Section(
        "Method",
        f"{len(entries)} patients, {sum(one.assessed for one in entries)} with voxels to assess and "
        f"{sum(one.scorable for one in entries)} with cancer among them, on {', '.join(found.parameters)}. "
        f"Jin et al.'s models are in {'2-D' if found.flat else '3-D'}; {SHIPPED} is the recipe "
        "that ships. Each patient is left out in turn, and whatever is tuned is tuned without that patient's "
        "fold. AUC and S90 (sensitivity at 90% specificity) are means over patients. Intervals (95%) and "
        "two-sided paired p-values come from 1,000 patient bootstraps.",
    )
    yield _table_two(models)
    yield Section(
        "Figure 3: mean ROC curves", "The dashed line marks S90.", figures=[figures.roc_curves(models)]
    )
    for heading, text, binary in (
        ("Figure 4: probabilities", "Patients drawn at random. Each picture has its own scale.", False),
        ("Figure 5: verdicts", "At each patient's own cut-off for 90% specificity.", True),
    ):
        yield Section(heading, text, figures=[figures.slice_maps(models, found.pictured, binary=binary)])
    yield _detection(models)
    yield _calibration(models)
    yield from _experiments(found)
    yield from _anatomy(models)


def _against(own: VoxelTally, other: VoxelTally) -> tuple[object, ...]:
    return own.auc, own.s90, None if own is other else own.auc.p_value(other.auc)


def _table_two(models: dict[str, Validation]) -> Section:
    rows, pairs = [], []
    for cases in (COMPLETE, ALL):
        tallies = {name: seen.voxels[cases] for name, seen in models.items()}
        rows += [(cases, name, one.auc, one.s90) for name, one in tallies.items()]
        for (first, one), (second, other) in combinations(tallies.items(), 2):
            pairs.append((cases, first, second, one.auc.p_value(other.auc), one.s90.p_value(other.s90)))
    tables = [Table("table2", ("cases", "model", "auc", "s90"), rows)]
    tables.append(Table("p_values", ("cases", "model", "against", "p_auc", "p_s90"), pairs))
    return Section(
        "Table 2: voxel accuracy", "Complete cases are the voxels that have every parameter.", tables
    )


def _detection(models: dict[str, Validation]) -> Section:
    volume = models[SHIPPED].patients.auroc(volume_alone=True)
    rows: list[Sequence[object]] = [("Gland volume alone", volume, None, None, None)]
    curves, patients = [], []
    for name, seen in models.items():
        auroc = seen.patients.auroc()
        rows.append((name, auroc, auroc.p_value(volume), *seen.patients.detection()))
        curves += [
            (name, *row)
            for row in zip(figures.THRESHOLDS, *seen.patients.trade_off(figures.THRESHOLDS), strict=True)
        ]
        patients += [
            (name, o.name, int(o.has_cancer), int(o.whole), o.score, *o.counts())
            for o in seen.patients.outcomes
        ]
    tables = [
        Table(
            "detection",
            ("model", "patient_auroc", "p_against_volume", "lesions_found", "false_lesions"),
            rows,
        ),
        Table("trade_off", ("model", "threshold", "lesions_found", "false_lesions"), curves, shown=False),
        Table(
            "patients",
            ("model", "case", "cancer", "whole_gland", "score", "lesions", "found", "false"),
            patients,
            shown=False,
        ),
    ]
    text = (
        "Every model's lesion score uses the gland's volume too. A lesion is found at an intersection over "
        "union of 0.1; one outside the gland's mask counts, and one where nothing was measured does not. "
        "Where only suspicious slices were measured, these are not screening figures."
    )
    return Section("Patients and lesions", text, tables, [figures.trade_off(models)])


def _calibration(models: dict[str, Validation]) -> Section:
    rows = [
        (name, low, high, weight / seen.patients.bands[0].sum(), predicted / weight, true / weight)
        for name, seen in models.items()
        for low, high, (weight, predicted, true) in zip(
            PROBABILITY_EDGES, PROBABILITY_EDGES[1:], seen.patients.bands.T, strict=False
        )
        if weight
    ]
    table = Table(
        "calibration", ("model", "from", "to", "share_of_gland", "predicted", "observed"), rows, shown=False
    )
    text = "Voxels are weighted so that cancer has its share of each whole gland."
    return Section("Calibration", text, [table], [figures.calibration(models)])


def _experiments(found: Evaluation) -> Iterator[Section]:
    variants, sets = [], []
    for name, seen in found.models.items():
        for key, tally in seen.voxels.items():
            if key not in (ALL, COMPLETE):
                rows = variants if key in (COMPOSITE, GIVEN_ZONES, FULLY_BAYESIAN, GAPS) else sets
                rows.append((name, key, *_against(tally, seen.voxels[ALL])))
    text = "Each against the model's own row for all cases. The linear composite is Fisher's discriminant."
    yield Section(
        "Variants", text, [Table("variants", ("model", "variant", "auc", "s90", "p_auc"), variants)]
    )
    text = "The other parameters are integrated out, and the same voxels are scored."
    yield Section(
        "Sets of parameters",
        text,
        [Table("parameters", ("model", "parameters", "auc", "s90", "p_auc"), sets)],
    )
    rows = [
        (recipe.name, recipe.sizes[size], float(recipe.smoothers[width].bandwidth), area)
        for recipe, areas in found.tuning
        if areas.size > 1
        for (size, width), area in np.ndenumerate(areas)
    ]
    text = (
        "Five folds of all the patients, as `train` tunes. The best of these figures is a little optimistic."
    )
    yield Section(
        "Spline size and bandwidth",
        text,
        [Table("tuning", ("model", "most_terms", "bandwidth", "auc"), rows)],
    )
    if found.ablations:
        shipped = found.models[SHIPPED]
        rows = [
            (
                name,
                *_against(seen.voxels[ALL], shipped.voxels[ALL]),
                seen.patients.auroc(),
                *seen.patients.detection(),
            )
            for name, seen in ({SHIPPED: shipped} | found.ablations).items()
        ]
        columns = ("recipe", "auc", "s90", "p_auc", "patient_auroc", "lesions_found", "false_lesions")
        yield Section(f"{SHIPPED}, with one thing changed", "", [Table("ablations", columns, rows)])


def _anatomy(models: dict[str, Validation]) -> Iterator[Section]:
    rows = [
        (label, *(bootstrap(known_mean, column) for column in np.transpose(models[name].zones)))
        for name, label in (("Mregion", "Mregion's"), (SHIPPED, "The atlas's, as `run` uses"))
        if name in models and models[name].zones
    ]
    if rows:
        table = Table("zones", ("spline", "auc", "peripheral_dice", "central_dice"), rows)
        yield Section("Zone splines", "Over whole glands, on the voxels that have a zone's label.", [table])
    if pairs := models[SHIPPED].agreement:
        rows = [(q, *np.percentile(pairs, q, axis=0)) for q in (5, 50, 95)]
        text = f"{len(pairs)} middle slices of whole glands, classified alone and as part of their gland."
        table = Table(
            "one_slice", ("percentile", "correlation_of_log_odds", "change_in_peak_probability"), rows
        )
        yield Section("Normalising on one slice", text, [table])
