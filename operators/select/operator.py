"""The select stage."""

from ..domain.case import Loaded, Selected
from ..domain.operator import StageOperator
from .options import SelectOptions


class SelectOperator(StageOperator):
    stage = "select"
    options: SelectOptions

    def step(self, case: Loaded) -> Selected:
        raise NotImplementedError
