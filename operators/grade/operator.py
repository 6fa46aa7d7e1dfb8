"""The grade stage."""

from ..domain.case import Measured
from ..domain.operator import StageOperator
from .model import load_model
from .opinion import with_second_opinions


class GradeOperator(StageOperator):
    stage = "grade"

    def step(self, case: Measured) -> Measured:
        return with_second_opinions(case, load_model(self.model_folder))
