"""The select stage."""

from ..domain.case import Loaded, Selected
from ..domain.key import job_key
from ..domain.operator import StageOperator
from .choose import choose
from .options import SelectOptions
from .read import read_inputs


class SelectOperator(StageOperator):
    stage = "select"
    options: SelectOptions

    def step(self, case: Loaded) -> Selected:
        selection = choose(case.study, self.options, case.request.chosen_series)
        inputs, left_out = read_inputs(selection)
        key = job_key(case.recipe, case.study.uid, selection.instances)
        return Selected(**vars(case), inputs=inputs, key=key).noted(*selection.warnings, *left_out)
