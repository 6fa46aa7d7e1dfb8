"""The MONAI Deploy operator that every stage extends."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from .case import Case
from .sdk import Operator, OperatorSpec

PORT = "case"


@dataclass
class Trace:
    """How far a study got. The stages of one run share it."""

    case: Case
    on_stage: Callable[[str], None]
    timings_s: dict[str, float] = field(default_factory=dict)
    error: BaseException | None = None


class StageOperator(Operator):
    """Receives a case, and emits what `step` makes of it. A subclass sets `stage` and writes `step`."""

    stage: ClassVar[str]
    options: Any
    model_folder: Path  # Only in the stages that have a model.
    trace: Trace

    def step(self, case: Any) -> Case:
        raise NotImplementedError

    def setup(self, spec: OperatorSpec) -> None:
        spec.input(PORT)
        spec.output(PORT)

    def compute(self, op_input: Any, op_output: Any, context: Any) -> None:
        started = time.perf_counter()
        try:
            self.trace.on_stage(self.stage)
            self.trace.case = self.step(op_input.receive(PORT))
        except BaseException as error:  # Holoscan would print it, and a message may quote a header.
            self.trace.error = error
            return
        self.trace.timings_s[self.stage] = round(time.perf_counter() - started, 3)
        op_output.emit(self.trace.case, PORT)
