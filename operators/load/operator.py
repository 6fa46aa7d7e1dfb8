"""The load stage."""

from ..domain.case import Case, Loaded
from ..domain.operator import StageOperator
from .study import load_study


class LoadOperator(StageOperator):
    stage = "load"

    def step(self, case: Case) -> Loaded:
        study = load_study(case.request.files)
        return Loaded(**vars(case), study=study).noted(*study.warnings)
