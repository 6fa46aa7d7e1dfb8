"""The grade stage."""

from ..domain.case import Measured
from ..domain.operator import StageOperator
from .options import GradeOptions


class GradeOperator(StageOperator):
    stage = "grade"
    options: GradeOptions

    def step(self, case: Measured) -> Measured:
        return case
