"""The findings stage."""

from ..domain.case import Classified, Measured
from ..domain.operator import StageOperator
from .options import FindingsOptions


class FindingsOperator(StageOperator):
    stage = "findings"
    options: FindingsOptions

    def step(self, case: Classified) -> Measured:
        raise NotImplementedError
