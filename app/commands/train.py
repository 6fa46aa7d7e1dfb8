"""`train`: a model from a cohort."""

from enum import StrEnum
from typing import Annotated

import typer

from .arguments import Output
from .research_arguments import Atlas, ChosenForm, ChosenMethod, Cohort, Form, Parameters, is_sesmik


class Family(StrEnum):
    GLAND = "Mgland"
    BASE = "Mbase"
    REGION = "Mregion"
    COORD = "Mcoord"
    SMOOTH = "Msmooth"


def train(
    cohort: Cohort,
    output: Output,
    family: Annotated[
        Family, typer.Option(case_sensitive=False, help="The shipped recipe, or one of Jin et al.'s.")
    ] = Family.GLAND,
    parameters: Parameters = None,
    form: ChosenForm = Form.GLAND,
    atlas: Atlas = None,
    method: ChosenMethod = None,
) -> None:
    """Trains a model for `--model`, and prints its accuracy on patients left out."""
    if is_sesmik(cohort, method):
        from ..research.sesmik.training import train_sesmik

        print(train_sesmik(cohort, output))
        return
    from ..research.classifier.card import train_classifier

    flat = form is Form.SLICE
    print(
        train_classifier(cohort, output, family=family.value, parameters=parameters, flat=flat, atlas=atlas)
    )
