"""The MONAI Deploy application: the stages in a line, run once for one study."""

import signal
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from ..operators.classify.operator import ClassifyOperator
from ..operators.domain.errors import CadError
from ..operators.domain.operator import PORT, StageOperator, Trace
from ..operators.domain.sdk import Application, CountCondition
from ..operators.export.operator import ExportOperator
from ..operators.findings.operator import FindingsOperator
from ..operators.gland.operator import GlandOperator
from ..operators.grade.operator import GradeOperator
from ..operators.load.operator import LoadOperator
from ..operators.maps.operator import MapsOperator
from ..operators.register.operator import RegisterOperator
from ..operators.select.operator import SelectOperator
from .settings import Settings

Stages = Sequence[type[StageOperator]]

PREPARATION: Stages = (LoadOperator, SelectOperator, GlandOperator, MapsOperator, RegisterOperator)
ANALYSIS: Stages = (*PREPARATION, ClassifyOperator, FindingsOperator, GradeOperator, ExportOperator)
MODEL_KINDS = {"gland": "gland", "classify": "classifier", "grade": "grade"}
SECTIONS = {"register": "registration"}  # pydantic's models have a `register` of their own.


class ProstateCadApplication(Application):
    """Takes `trace.case` through `stages`, and leaves in `trace` how far it got."""

    def __init__(self, stages: Stages, trace: Trace, settings: Settings, models: Mapping[str, Path]) -> None:
        self.stages, self.trace, self.settings, self.models = stages, trace, settings, models
        super().__init__(["prostate-cad"])

    def compose(self) -> None:
        first, *others = self.stages
        operators = [first(self, CountCondition(self, 1), name=first.stage)]
        operators += [stage(self, name=stage.stage) for stage in others]
        for operator in operators:
            operator.trace = self.trace
            operator.options = getattr(self.settings, SECTIONS.get(operator.stage, operator.stage), None)
            if operator.stage in MODEL_KINDS:
                operator.model_folder = self.models[MODEL_KINDS[operator.stage]]
        for source, target in pairwise(operators):
            self.add_flow(source, target, {(PORT, PORT)})

    def run_to_the_end(self) -> None:
        """Raises what a stage raised. Ctrl-C stops the graph after the stage in hand."""
        with ThreadPoolExecutor(1) as executor:
            running = executor.submit(self.run)
            running.add_done_callback(lambda _: self.trace.started.set())
            try:
                self.trace.started.wait()
                _take_signals_back()
                running.result()
            finally:
                self.trace.stopped.set()
        if self.trace.error is not None:
            try:
                raise self.trace.error
            finally:  # Its traceback leads back to the graph, a cycle that Python cannot collect through C++.
                self.trace.error = None
        for stage in self.stages:
            if stage.stage not in self.trace.timings_s:
                raise CadError(f"The {stage.stage} stage gave no result.")


def _take_signals_back() -> None:
    """Holoscan starts by putting in handlers that swallow them."""
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.getsignal(number) or signal.SIG_DFL)
