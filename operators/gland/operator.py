"""The gland stage."""

from ..domain.case import Outlined, Selected
from ..domain.masks import read_mask_on
from ..domain.operator import StageOperator
from .outline import outline_gland
from .plausibility import check_gland, check_outline


class GlandOperator(StageOperator):
    stage = "gland"

    def step(self, case: Selected) -> Outlined:
        t2w, own_mask = case.inputs.t2w, case.request.gland_mask
        if own_mask:
            gland = read_mask_on(own_mask, t2w.grid, prefer=r"prostate|gland|zone")
            return Outlined(**vars(case.noted(*check_gland(gland))), gland=gland)
        outline = outline_gland(t2w, self.model_folder)
        case = case.noted(*check_outline(outline), gland_certainty=round(outline.certainty, 3))
        return Outlined(**vars(case), gland=outline.gland)
