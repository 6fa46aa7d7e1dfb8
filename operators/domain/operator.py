"""The MONAI Deploy operator that every stage extends."""

import time
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .case import Case
from .sdk import Operator, OperatorSpec

PORT = "case"


@dataclass
class Trace:
    """How far a study got. The stages of one run share it."""

    case: Case
    timings_s: dict[str, float] = field(default_factory=dict)
    error: Exception | None = None


class StageOperator(Operator):
    """Receives a case, and emits what `step` makes of it. A subclass sets `stage` and writes `step`."""

    stage: ClassVar[str]
    trace: Trace

    def step(self, case: Any) -> Case:
        raise NotImplementedError

    def setup(self, spec: OperatorSpec) -> None:
        spec.input(PORT)
        spec.output(PORT)

    def compute(self, op_input: Any, op_output: Any, context: Any) -> None:
        started = time.perf_counter()
        self.trace.case = self.step(op_input.receive(PORT))
        self.trace.timings_s[self.stage] = time.perf_counter() - started
        op_output.emit(self.trace.case, PORT)
