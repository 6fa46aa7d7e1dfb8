"""The maps stage."""

from ..domain.case import Mapped, Outlined
from ..domain.operator import StageOperator
from .options import MapsOptions


class MapsOperator(StageOperator):
    stage = "maps"
    options: MapsOptions

    def step(self, case: Outlined) -> Mapped:
        raise NotImplementedError
