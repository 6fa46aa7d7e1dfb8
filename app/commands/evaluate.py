"""`evaluate`: the papers' experiments on a cohort."""

from typing import Annotated

import typer

from .arguments import Output
from .research_arguments import Atlas, ChosenForm, ChosenMethod, Cohort, Form, Parameters, is_sesmik


def evaluate(
    cohort: Cohort,
    output: Output,
    parameters: Parameters = None,
    form: ChosenForm = Form.GLAND,
    atlas: Atlas = None,
    ablations: Annotated[
        bool, typer.Option("--ablations", help="Also undoes each choice of the shipped recipe in turn.")
    ] = False,
    method: ChosenMethod = None,
) -> None:
    """Compares the models on patients left out, and writes CSV files and one HTML page."""
    if is_sesmik(cohort, method):
        from ..research.sesmik.evaluation import evaluate_sesmik

        print(evaluate_sesmik(cohort, output))
        return
    from ..research.classifier.evaluation import evaluate_classifier

    flat = form is Form.SLICE
    print(
        evaluate_classifier(cohort, output, parameters=parameters, flat=flat, atlas=atlas, ablate=ablations)
    )
