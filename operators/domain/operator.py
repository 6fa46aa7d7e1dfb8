"""The MONAI Deploy operator that every stage extends."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from .case import Case
from .sdk import ConditionType, Operator, OperatorSpec

PORT = "case"


@dataclass
class Trace:
    """How far a study got. The stages of one run share it."""

    case: Case
    on_stage: Callable[[str], None]
    timings_s: dict[str, float] = field(default_factory=dict)
    error: Exception | None = None
    started: Event = field(default_factory=Event)
    stopped: Event = field(default_factory=Event)


class StageOperator(Operator):
    """Receives a case, and emits what `step` makes of it. A subclass sets `stage` and writes `step`."""

    stage: ClassVar[str]
    options: Any
    model_folder: Path  # Only in the stages that have a model.
    trace: Trace

    def step(self, case: Any) -> Case:
        raise NotImplementedError

    def setup(self, spec: OperatorSpec) -> None:
        received = spec.input(PORT)
        if self.conditions:  # The first stage is started by its condition, and not by a message.
            received.condition(ConditionType.NONE)
        spec.output(PORT).condition(ConditionType.NONE)

    def compute(self, op_input: Any, op_output: Any, context: Any) -> None:
        self.trace.started.set()
        case = op_input.receive(PORT) or self.trace.case  # Left waiting, it would keep the graph running.
        if self.trace.stopped.is_set():
            return
        started = time.perf_counter()
        try:
            self.trace.on_stage(self.stage)
            case = self.step(case)
        except Exception as error:  # Holoscan would print it, and its message may quote a header.
            self.trace.error = error
            return
        if case is not None:
            self.trace.case = case
            self.trace.timings_s[self.stage] = round(time.perf_counter() - started, 3)
            op_output.emit(case, PORT)
