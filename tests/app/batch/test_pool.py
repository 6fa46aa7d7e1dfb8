import psutil
import pytest

from prostate_cad.app.batch.limits import Limits
from prostate_cad.app.batch.pool import AnalyserPool, WorkerLostError
from prostate_cad.app.settings import Settings
from prostate_cad.operators.domain.errors import CadError, DataError
from support import misbehaviour


@pytest.fixture(scope="module")
def pool():
    with AnalyserPool(Settings(), limits=Limits(memory_mb=800)) as pool:
        yield pool


def test_a_process_stays_warm_through_a_refusal(pool):
    first = pool.call(misbehaviour.process_id)
    with pytest.raises(DataError, match="The study is damaged"):
        pool.call(misbehaviour.refuse)
    assert pool.call(misbehaviour.process_id) == first


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (misbehaviour.crash, "The analysis crashed (exit status -11)."),
        (misbehaviour.hoard, "The analysis passed its memory limit of 800 MB."),
        (misbehaviour.quote_a_header, "The analysis failed with ValueError."),
    ],
)
def test_a_lost_process_is_replaced(pool, fault, reason):
    first = pool.call(misbehaviour.process_id)
    with pytest.raises(WorkerLostError) as lost:
        pool.call(fault)
    assert str(lost.value) == reason
    assert not psutil.pid_exists(first)
    assert pool.call(misbehaviour.process_id) != first


def test_a_hung_process_is_stopped():
    with (
        AnalyserPool(Settings(), limits=Limits(time_s=1)) as pool,
        pytest.raises(WorkerLostError, match="time limit of 1 s"),
    ):
        pool.call(misbehaviour.hang, on_stage=print)


def test_closing_ends_the_call_in_hand():
    pool = AnalyserPool(Settings())
    process = pool.call(misbehaviour.process_id)
    with pytest.raises(CadError, match="was stopped"):
        pool.call(misbehaviour.hang, on_stage=lambda _: pool.close())
    assert not psutil.pid_exists(process)
