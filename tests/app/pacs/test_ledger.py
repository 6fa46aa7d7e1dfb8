"""The ledger, its jobs, and the commands that read and change them."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from prostate_cad.app.cli import cli
from prostate_cad.app.pacs.backoff import Backoff
from prostate_cad.app.pacs.jobs import Jobs, State
from prostate_cad.app.pacs.ledger import Ledger, LedgerError
from prostate_cad.operators.domain.errors import UsageError


@pytest.fixture
def jobs(tmp_path):
    return Jobs(Ledger(tmp_path, create=True))


def command(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_missing_newer_or_damaged_ledger_is_refused_and_kept(tmp_path):
    with pytest.raises(UsageError, match="holds no ledger"):
        command("jobs", "--state", tmp_path)
    ledger = Ledger(tmp_path, create=True)
    ledger.run("PRAGMA user_version = 2")
    with pytest.raises(LedgerError, match="format version 2"):
        Ledger(tmp_path, create=True)
    ledger.path.write_text("not a database")
    with pytest.raises(LedgerError, match="cannot be used"):
        Ledger(tmp_path, create=True)
    assert ledger.path.read_text() == "not a database"


def test_a_request_made_during_a_run_stands(jobs):
    jobs.wake(["a"])
    running = jobs.next()
    jobs.ask(["a"])
    jobs.finish(running, State.FAILED)
    assert jobs.next().state == "queued"


def test_news_of_a_study_does_not_cut_its_delay_short_but_a_person_does(jobs):
    jobs.wake(["a"])
    jobs.update(jobs.next(), state=State.RETRYING, due=time.time() + 900)
    jobs.wake(["a"])
    assert jobs.next() is None
    jobs.ask(["a"])
    assert jobs.next().study == "a"


def test_a_study_that_the_worker_died_on_goes_after_the_others(jobs):
    jobs.wake(["a"])
    jobs.update(jobs.next(), state=State.RUNNING, starts=1)
    jobs.wake(["b"])
    assert jobs.next().study == "b"


@given(st.integers(0, 100_000))
def test_delays_double_up_to_a_quarter_of_an_hour(delays):
    before = time.time()
    due = Backoff().due(delays)
    assert before <= due - min(5 * 2**delays, 900) <= time.time()


def test_jobs_lists_and_retry_queues(jobs, tmp_path):
    for study, uid, state, reason in (("a", "1.1", State.DONE, None), ("b", "1.2", State.FAILED, "No T2w.")):
        jobs.wake([study])
        jobs.finish(jobs.next(), state, uid=uid, reason=reason)
    lines = command("jobs", "--state", tmp_path).splitlines()
    assert [line.split()[-2:] for line in lines[:3]] == [["failed", "1.2"], ["No", "T2w."], ["done", "1.1"]]
    assert lines[3:] == ["In all: 1 done, 1 failed."]
    with pytest.raises(UsageError, match="number 2"):
        command("retry", "--state", tmp_path, "1.1", "1.3")
    assert jobs.next() is None
    assert command("retry", "--state", tmp_path, "--failed") == "Queued 1 study.\n"
    queued = json.loads(command("jobs", "--state", tmp_path, "--json", "--only", "Queued"))
    assert [job["study_uid"] for job in queued] == ["1.2"]
    assert command("retry", "--state", tmp_path, "1.1", "a", "b") == "Queued 2 studies.\n"
