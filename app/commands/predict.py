"""`predict`: maps and scores for a cohort."""

from .arguments import Models, Output
from .research_arguments import Cohort


def predict(cohort: Cohort, output: Output, model: Models = None) -> None:
    """Writes each case's probability map, and scores.csv. It reads no label."""
    from ...operators.classify.model import read_model
    from ..models import model_folder
    from ..research.classifier.prediction import predict_cohort

    count = predict_cohort(cohort, output, read_model(model_folder("classifier", model)))
    print(f"Cases scored in {output / 'scores.csv'}: {count}. For research use only.")
