"""The classify stage."""

from ..domain.case import Classified, Mapped
from ..domain.operator import StageOperator
from .options import ClassifyOptions


class ClassifyOperator(StageOperator):
    stage = "classify"
    options: ClassifyOptions

    def step(self, case: Mapped) -> Classified:
        raise NotImplementedError
