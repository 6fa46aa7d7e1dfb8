"""The findings stage."""

from ..domain.case import Classified, Measured
from ..domain.operator import StageOperator
from .measure import measure


class FindingsOperator(StageOperator):
    stage = "findings"

    def step(self, case: Classified) -> Measured:
        return Measured(**vars(case), findings=measure(case))
