"""`evaluate`: section 5 of Jin et al. on a cohort, with the shipped recipe beside their models."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ....operators.domain.errors import DataError
from ..cohort import read_cohort
from ..folders import make_folder
from ..page import write_report
from ..progress import warn
from . import validation as experiments
from .inputs import choose_parameters, read_examples, zone_spline
from .recipes import SHIPPED, ablations, paper_features, paper_recipes, shipped_recipe
from .sections import Evaluation, sections
from .training import Trainer
from .validation import Experiment, validate

PICTURED = 3
EXPERIMENTS: Mapping[str, tuple[Experiment, ...]] = {
    "Mbase": (experiments.composite,),
    "Mregion": (experiments.given_zones, experiments.full_bayes),
    "Mcoord": (experiments.full_bayes,),
    "Msmooth": (experiments.parameter_sets, experiments.gaps),
    SHIPPED: (experiments.parameter_sets, experiments.gaps),
}


def evaluate_classifier(
    cohort: Path, output: Path, *, parameters: str | None, flat: bool, atlas: Path | None, ablate: bool
) -> Path:
    """Gives the path of the page."""
    patients = read_cohort(cohort)
    names = choose_parameters(patients, parameters)
    make_folder(output)
    recipes = paper_recipes(paper_features(names), flat=flat) | {SHIPPED: shipped_recipe(names)}
    zone = zone_spline(atlas)
    with read_examples(patients, names, zone) as examples:
        scorable = [entry for entry in examples.entries if entry.scorable]
        if len(scorable) == 1:
            raise DataError(
                f"Only case {scorable[0].name} has cancer in its gland, and leaving one out needs two."
            )
        chosen = np.random.default_rng(0).permutation(len(scorable))[:PICTURED]
        found = Evaluation(
            examples.entries, names, flat, [examples.load(scorable[i]).within(0) for i in chosen]
        )
        for name, recipe in recipes.items():
            trainer = Trainer(recipe, examples, zone)
            try:
                tuning = trainer.train().tuning
                found.models[name] = validate(
                    trainer, EXPERIMENTS[name], [one.name for one in found.pictured]
                )
                found.tuning.append((recipe, tuning))
            except DataError as error:
                if not recipe.zone_variables:
                    raise
                warn(f"{name} is left out, since it needs cancers in both zones. {error}")
        for recipe in ablations(recipes[SHIPPED]) if ablate else ():
            found.ablations[recipe.name] = validate(Trainer(recipe, examples, zone))
    return write_report(output, "Evaluation of the voxel classifier", list(sections(found)))
