"""The classify stage."""

from ..domain.case import Classified, Mapped
from ..domain.operator import StageOperator
from .model import read_model
from .options import ClassifyOptions
from .stage import classify_study


class ClassifyOperator(StageOperator):
    stage = "classify"
    options: ClassifyOptions

    def step(self, case: Mapped) -> Classified:
        return classify_study(case, read_model(self.model_folder), self.options)
