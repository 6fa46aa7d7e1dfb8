"""The export stage."""

from ..domain.case import Measured
from ..domain.operator import StageOperator
from .options import ExportOptions
from .outputs import write_outputs


class ExportOperator(StageOperator):
    stage = "export"
    options: ExportOptions

    def step(self, case: Measured) -> Measured:
        write_outputs(case, self.options)
        return case
