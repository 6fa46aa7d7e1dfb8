import gc
import os
import signal
import weakref
from pathlib import Path

import pytest

from prostate_cad.app.graph import ProstateCadApplication
from prostate_cad.app.settings import Settings
from prostate_cad.operators.domain.case import Case
from prostate_cad.operators.domain.errors import CadError, DataError
from prostate_cad.operators.domain.operator import StageOperator, Trace
from prostate_cad.operators.domain.sdk import Application


def line_of(middle):
    """Three stages, whose second is `middle(case, trace)`, and a list of those that have started."""
    started = []
    trace = Trace(Case(request=None, folder=Path(), recipe="", versions={}), started.append)
    steps = {
        "first": lambda _, case: case.noted("first"),
        "middle": lambda _, case: middle(case, trace),
        "last": lambda _, case: case.noted("last"),
    }
    stages = [type(name, (StageOperator,), {"stage": name, "step": step}) for name, step in steps.items()]
    return ProstateCadApplication(stages, trace, Settings(), {}), started


def test_a_case_passes_through_each_stage_once():
    application, _ = line_of(lambda case, _: case.noted("middle"))
    application.run_to_the_end()
    assert isinstance(application, Application)
    assert application.trace.case.warnings == ("first", "middle", "last")


def test_a_stage_that_yields_nothing_is_a_failure():
    application, started = line_of(lambda case, _: None)
    with pytest.raises(CadError, match="middle stage gave no result"):
        application.run_to_the_end()
    assert started == ["first", "middle"]


def test_a_stage_error_is_raised_and_not_printed(capfd):
    def fail(case, _):
        raise DataError("Doe^John")

    with pytest.raises(DataError):
        line_of(fail)[0].run_to_the_end()
    assert "Doe" not in "".join(capfd.readouterr())


def test_a_failed_run_is_freed():
    application, _ = line_of(lambda case, _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        application.run_to_the_end()
    reference = weakref.ref(application)
    del application
    gc.collect()
    assert reference() is None


def test_ctrl_c_stops_the_graph_after_the_stage_in_hand():
    def interrupted(case, trace):
        trace.stopped.wait(0.2)
        os.kill(os.getpid(), signal.SIGINT)
        trace.stopped.wait(10)
        return case

    application, started = line_of(interrupted)
    with pytest.raises(KeyboardInterrupt):
        application.run_to_the_end()
    assert started == ["first", "middle"]
