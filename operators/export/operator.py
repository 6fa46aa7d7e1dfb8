"""The export stage."""

from ..domain.case import Measured
from ..domain.operator import StageOperator
from .options import ExportOptions


class ExportOperator(StageOperator):
    stage = "export"
    options: ExportOptions

    def step(self, case: Measured) -> Measured:
        raise NotImplementedError
