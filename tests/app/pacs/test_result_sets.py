"""No study is lost, no result doubled and no half set left standing, wherever something breaks."""

import io
import itertools
import resource
import zipfile
from contextlib import contextmanager, suppress

import httpx
import pytest

from prostate_cad.app.pacs.ledger import Ledger
from support.orthanc import eventually
from support.pacs import WHOLE_SET, Rig, tiny_series

UID = "1.2.3"
MOMENTS = 75  # More than a job has. A test fails if it is not.


class Killed(BaseException):
    pass


class Interrupter:
    """Acts before and after each request and each use of the ledger, from the moment with a given number."""

    def __init__(self, rig, monkeypatch):
        self.action, self.at, self.count = None, 0, itertools.count()
        rig.orthanc.http.event_hooks = {"request": [self.moment], "response": [self.moment]}
        transaction = Ledger.transaction

        @contextmanager
        def watched(ledger):
            self.moment()
            with transaction(ledger) as database:
                yield database

        monkeypatch.setattr(Ledger, "transaction", watched)

    def moment(self, _=None):
        if self.action and next(self.count) >= self.at:
            self.acted = True
            self.action()

    def job(self, rig, study, at, action):
        """Runs one study's job and its forwarding, and no other. True if they lasted until the moment."""
        rig.ledger.run("UPDATE jobs SET due = 9e9 WHERE due")
        rig.ledger.run("UPDATE deliveries SET due = 9e9")
        rig.jobs.wake([study])
        self.action, self.at, self.count, self.acted = action, at, itertools.count(), False
        with suppress(Killed):
            rig.worker.step()
            for forwarder in rig.forwarders:
                forwarder.step()
        self.action = None
        return self.acted


def stable_studies(server, count=MOMENTS):
    studies = [server.upload(tiny_series(f"1.2.{number}")) for number in range(count)]
    server.wait_until_stable(studies[-1])
    return studies


def resume(rig):
    rig.ledger.run("UPDATE jobs SET due = 1 WHERE due")
    rig.ledger.run("UPDATE deliveries SET due = 1")
    eventually(lambda: not any(rig.turn()))
    rig.until_idle()


def test_a_worker_that_dies_at_any_moment_stores_and_forwards_one_set(start_orthanc, tmp_path, monkeypatch):
    def die():
        raise Killed

    archive = start_orthanc()
    server = start_orthanc(DicomModalities={"archive": archive.modality})
    studies = stable_studies(server)
    rig = Rig(server, tmp_path / "state", ["archive"])
    interrupter = Interrupter(rig, monkeypatch)
    reached = []
    for at, study in enumerate(studies):
        reached.append(interrupter.job(rig, study, at, die))
        assert sorted(server.results(study).values()) in ([], WHOLE_SET)
        rig.worker.downloads.remove()
    assert reached[0] and not reached[-1]
    resume(Rig(server, rig.state, ["archive"]))
    for study in studies:
        assert sorted(server.results(study).values()) == WHOLE_SET
        assert archive.results(study) == server.results(study)
        assert rig.job(study)["state"] == "done"
    assert server.get("/statistics")["CountInstances"] == MOMENTS * (2 + 5)


def test_a_study_deleted_at_any_moment_is_not_brought_back_by_its_results(server, tmp_path, monkeypatch):
    def delete():
        interrupter.action = None
        server.http.delete(f"/studies/{study}").raise_for_status()

    studies = stable_studies(server)
    rig = Rig(server, tmp_path / "state")
    interrupter = Interrupter(rig, monkeypatch)
    untouched = []
    for at, study in enumerate(studies):
        if not interrupter.job(rig, study, at, delete):
            untouched.append(study)
        assert bool(server.results(study)) == (study in untouched)
    resume(rig)
    assert untouched and sorted(server.get("/studies")) == sorted(untouched)
    assert {job["state"] for job in rig.jobs.listed()} == {"deleted", "done"}
    assert not rig.leftovers()


@pytest.mark.parametrize("kept", [0, 2, 5])
def test_an_orthanc_that_dies_while_it_stores_is_left_with_one_whole_set(server, rig, kept):
    def store_some_and_die(request):
        if request.method == "POST" and request.url.path == "/instances":
            rig.orthanc.http.event_hooks = {}
            with zipfile.ZipFile(io.BytesIO(request.content)) as sent:
                for name in sent.namelist()[:kept]:
                    server.upload([sent.read(name)])
            server.kill()
            raise httpx.ReadError("Connection reset by peer")

    study = server.upload(tiny_series(UID))
    server.wait_until_stable(study)
    rig.changes.follow()
    rig.orthanc.http.event_hooks = {"request": [store_some_and_die]}
    rig.worker.step()
    assert rig.job(study)["state"] == "blocked"
    server.start()
    assert sum(count for _, count in server.results(study).values()) == kept
    rig.worker.result_sets.settle(study)
    assert sorted(server.results(study).values()) == (WHOLE_SET if kept == 5 else [])
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET


def test_a_set_that_orthanc_filters_in_part_is_withdrawn_and_never_forwarded(start_orthanc, tmp_path):
    script = tmp_path / "filter.lua"
    script.write_text(
        "function ReceivedInstanceFilter(tags) return tags.SeriesDescription ~= 'RESEARCH map' end"
    )
    archive = start_orthanc()
    server = start_orthanc(LuaScripts=[script], DicomModalities={"archive": archive.modality})
    rig = Rig(server, tmp_path / "state", ["archive"])
    study = server.upload(tiny_series(UID))
    rig.until_idle()
    assert "did not keep all" in rig.job(study)["reason"]
    assert ["not analysed" in text.lower() for text, _ in server.results(study).values()] == [True]
    assert archive.results(study) == server.results(study)


def test_results_that_land_under_another_patient_are_taken_back(server, rig):
    rig.pool.tags = {"RESEARCH map": {"PatientID": "another"}}
    study = server.upload(tiny_series(UID))
    rig.until_idle()
    assert server.get("/studies") == [study]
    assert rig.job(study)["state"] == "failed"


def test_a_full_disk_in_orthanc_leaves_no_half_set_and_loses_no_study(server, rig):
    rig.pool.tags = {"RESEARCH report": {"EncapsulatedDocument": bytes(6_000_000)}}
    study = server.upload(tiny_series(UID))
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (5_000_000, resource.RLIM_INFINITY))
    for tries in range(1, 5):
        rig.until(lambda tries=tries: len(rig.pool.requests) == tries)
        assert rig.job(study)["state"] == "blocked"
        assert not server.results(study)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET


def test_a_lost_ledger_doubles_nothing(server, rig, tmp_path):
    study = server.upload(tiny_series(UID))
    rig.until_idle()
    before = server.get(f"/studies/{study}/instances")
    fresh = Rig(server, tmp_path / "fresh")
    fresh.changes.start(backfill=True)
    fresh.until_idle()
    assert fresh.job(study)["state"] == "done"
    assert server.get(f"/studies/{study}/instances") == before
