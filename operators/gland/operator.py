"""The gland stage."""

from ..domain.case import Outlined, Selected
from ..domain.operator import StageOperator
from .options import GlandOptions


class GlandOperator(StageOperator):
    stage = "gland"
    options: GlandOptions

    def step(self, case: Selected) -> Outlined:
        raise NotImplementedError
