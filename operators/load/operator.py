"""The load stage."""

from ..domain.case import Case, Loaded
from ..domain.operator import StageOperator
from .options import LoadOptions


class LoadOperator(StageOperator):
    stage = "load"
    options: LoadOptions

    def step(self, case: Case) -> Loaded:
        raise NotImplementedError
