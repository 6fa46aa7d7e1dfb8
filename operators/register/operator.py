"""The register stage."""

from ..domain.case import Mapped
from ..domain.operator import StageOperator
from .coverage import with_coverage
from .options import RegisterOptions
from .study_registration import register


class RegisterOperator(StageOperator):
    stage = "register"
    options: RegisterOptions

    def step(self, case: Mapped) -> Mapped:
        return with_coverage(register(case, self.options))
