"""`train`: a model and its card."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ....operators.classify.lesions import MEASURES
from ....operators.classify.model import write_model
from ....operators.classify.posterior import TwoRegions
from ....operators.classify.splines import Term
from ....operators.domain.errors import DataError
from ..cohort import read_cohort
from ..folders import make_folder
from ..model_files import write_with_card
from .inputs import choose_parameters, read_examples, zone_spline
from .recipes import SHIPPED, paper_features, paper_recipes, shipped_recipe
from .training import Trained, Trainer
from .validation import ALL, GAPS, gaps, parameter_sets, validate


def train_classifier(
    cohort: Path, output: Path, *, family: str, parameters: str | None, flat: bool, atlas: Path | None
) -> str:
    """Writes `output/classifier/`, and gives the part of the card that it wrote."""
    patients = read_cohort(cohort)
    names = choose_parameters(patients, parameters)
    recipe = (
        shipped_recipe(names)
        if family == SHIPPED
        else paper_recipes(paper_features(names), flat=flat)[family]
    )
    if recipe.zone_variables and not any(patient.path("zones") for patient in patients):
        raise DataError(f"{family} needs zones masks, and no case has one.")
    zone = zone_spline(atlas)
    with read_examples(patients, names, zone) as examples:
        trainer = Trainer(recipe, examples, zone)
        trained = trainer.train()
        text = "\n".join([*_description(trainer, trained), "", *_accuracy(trainer)]) + "\n"
    folder = make_folder(output / "classifier")
    write_with_card(folder, partial(write_model, trained.model), "Voxel classifier", text)
    return text


def _table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    return [f"| {' | '.join(map(str, row))} |" for row in (head, ["---"] * len(head), *rows)]


def _spelt(terms: Sequence[Term]) -> str:
    factors = ([name if knot is None else f"({name} − {knot:.2f})₊" for name, knot in term] for term in terms)
    return ", ".join(" × ".join(term) or "1" for term in factors).replace("− -", "+ ")


def _description(trainer: Trainer, trained: Trained) -> list[str]:
    model, entries = trained.model, trainer.examples.entries
    region = model.posterior.central if isinstance(model.posterior, TwoRegions) else model.posterior
    weights = zip(model.lesion_score.coefficients, ("", *MEASURES), strict=True)
    score = " ".join(f"{weight:+.2f} {name}".strip() for weight, name in weights)
    assessed, cancers = sum(entry.assessed for entry in entries), sum(entry.scorable for entry in entries)
    rows = [
        ("Family", model.family),
        (
            "Patients",
            f"{len(entries)}, of whom {assessed} have voxels to assess and {cancers} cancer among them",
        ),
        ("Features", ", ".join(f"{one.parameter} ({one.scale})" for one in model.features)),
        ("Terms of the benign mean", _spelt(region.benign.terms)),
        ("Terms of the cancer mean", _spelt(region.cancer.terms)),
        (
            "Bandwidth",
            f"{model.smoother.bandwidth:g} {'mm' if model.smoother.unit == 'mm' else 'half slices'}",
        ),
        (
            "Log-odds of a lesion",
            score,
        ),
        ("Least score of a lesion", f"{model.threshold:.2f}"),
    ]
    return ["## The fit", "", *_table(("", ""), rows)]


def _accuracy(trainer: Trainer) -> Iterator[str]:
    yield from ("## Accuracy on patients left out", "")
    try:
        seen = validate(trainer, (gaps, parameter_sets))
    except DataError:
        yield "Unknown: too few patients have cancer to leave one out, even when fitting the scores."
        return
    names = [feature.parameter for feature in trainer.recipe.features]
    variants = {"All parameters": ALL, f"With {GAPS}": GAPS}
    if len(names) > 1:
        variants |= {f"Without {lost}": " + ".join(name for name in names if name != lost) for lost in names}
    rows = [(label, seen.voxels[key].auc, seen.voxels[key].s90) for label, key in variants.items()]
    yield "Nested cross-validation by patient, with 95% intervals from 1,000 patient bootstraps.\n"
    yield from _table(("Voxels, mean over patients", "AUC", "S90"), rows)
    found, false = seen.patients.detection()
    patients: list[tuple[str, object]] = [
        ("Patient AUROC", seen.patients.auroc()),
        ("Patient AUROC of gland volume alone", seen.patients.auroc(volume_alone=True)),
        ("Share of lesions found", found),
        ("False lesions a patient", false),
    ]
    for label, cancer in (("without", False), ("with", True)):
        whole = [one.counts() for one in seen.patients.outcomes if one.whole and one.has_cancer == cancer]
        if whole:
            true, hit, wrong = np.sum(whole, axis=0)
            counts = f"{f'{hit} of {true} lesions found; ' if cancer else ''}false lesions: {wrong}"
            patients.append((f"{len(whole)} whole glands {label} cancer", counts))
    yield ""
    yield from _table(("Patients and lesions", ""), patients)
