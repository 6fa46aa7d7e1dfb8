"""The maps stage."""

from ..domain.case import Mapped, Outlined
from ..domain.operator import StageOperator
from .options import MapsOptions
from .study_maps import make_maps


class MapsOperator(StageOperator):
    stage = "maps"
    options: MapsOptions

    def step(self, case: Outlined) -> Mapped:
        made = make_maps(case.inputs, case.gland, self.options)
        return Mapped(**vars(case), maps=made.maps, anatomy=made.anatomy).noted(
            *made.warnings, **made.quality
        )
