"""The worker against a real Orthanc, with a stand-in for the graph."""

import errno
import logging

import pytest

from prostate_cad.app.batch.pool import WorkerLostError
from prostate_cad.app.pacs import downloads, worker
from prostate_cad.app.pacs.backoff import Backoff
from prostate_cad.app.pacs.monitor import Monitor
from support.pacs import NAME, PATIENT_ID, WHOLE_SET, Rig, tiny_series

UID = "1.2.3"


def raising(error):
    def during():
        raise error

    return during


def once(rig, action):
    def during():
        rig.pool.during = lambda: None
        action()

    rig.pool.during = during


def the_notice(server, study):
    ((uid, (description, count)),) = server.results(study).items()
    assert "not analysed" in description.lower() and count == 1
    return server.first_image(uid)


def test_neither_our_results_nor_a_repeat_nor_another_modality_start_a_second_run(server, rig):
    study = server.upload(tiny_series(UID))
    rig.until_idle()
    server.upload(tiny_series(UID) + tiny_series(UID, "dose report", Modality="SR"))
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET
    assert len(rig.pool.requests) == 1
    assert rig.job(study)["state"] == "done"
    assert not rig.leftovers()


def test_other_organs_and_modalities_are_neither_downloaded_nor_touched(server, rig):
    paths = []
    rig.orthanc.http.event_hooks["request"].append(
        lambda request: paths.append((request.method, request.url.path))
    )
    studies = [
        server.upload(tiny_series("1.1", BodyPartExamined="KNEE")),
        server.upload(tiny_series("1.2", BodyPartExamined="PELVIS")),
        server.upload(tiny_series("1.3", Modality="CT")),
    ]
    rig.until_idle()
    assert [rig.job(study)["state"] for study in studies] == ["skipped"] * 3
    assert not [path for method, path in paths if method != "GET" or path.endswith("/file")]


def test_a_late_series_gives_results_that_replace_the_earlier_only_if_it_matters(server, rig):
    study = server.upload(tiny_series(UID))
    rig.until_idle()
    first = server.results(study)
    server.upload(tiny_series(UID, "localiser"))
    rig.until_idle()
    assert server.results(study) == first
    server.upload(tiny_series(UID, "dce"))
    rig.until_idle()
    assert sorted(server.results(study).values()) == sorted(WHOLE_SET * 2)
    assert set(rig.pool.requests[-1].replaces) == set(first)


def test_results_of_a_series_that_was_taken_away_go_when_the_study_is_retried(server, rig):
    study = server.upload(tiny_series(UID))
    rig.until_idle()
    first = server.results(study)
    server.upload(tiny_series(UID, "misfiled"))
    rig.until_idle()
    for series in server.get(f"/studies/{study}/series"):
        if series["MainDicomTags"]["SeriesDescription"] == "misfiled":
            server.http.delete(f"/series/{series['ID']}")
    rig.jobs.ask([study])
    rig.until_idle()
    assert server.results(study) == first


def test_a_half_study_gets_one_notice_which_gives_way_to_the_results(server, rig, caplog):
    caplog.set_level(logging.DEBUG, "prostate_cad")
    study = server.upload(tiny_series(UID, "dwi"))
    rig.until_idle()
    notice = the_notice(server, study)
    assert (notice.PatientName, notice.PatientID) == (NAME, PATIENT_ID)
    assert (rig.job(study)["state"], rig.job(study)["reason"]) == ("failed", "There is no T2w.")
    server.upload(tiny_series(UID, "adc"))
    rig.until_idle()
    assert the_notice(server, study).SOPInstanceUID == notice.SOPInstanceUID
    server.upload(tiny_series(UID))
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET
    assert rig.pool.requests[-1].replaces == (notice.SeriesInstanceUID,)
    assert server.get(f"/studies/{study}/statistics")["CountInstances"] == 6 + 5
    kept = caplog.text.encode() + rig.ledger.path.read_bytes()
    assert UID.encode() in kept and PATIENT_ID.encode() not in kept and NAME.encode() not in kept


def test_a_series_that_arrives_in_mid_job_gives_one_set(server, rig):
    study = server.upload(tiny_series(UID))
    once(rig, lambda: server.upload(tiny_series(UID, "dce")))
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET
    assert len(rig.pool.requests) == 2


def test_a_study_deleted_and_sent_again_gets_the_same_results(server, rig):
    study = server.upload(tiny_series(UID))
    rig.until_idle()
    first = server.results(study)
    server.http.delete(f"/studies/{study}")
    server.upload(tiny_series(UID))
    rig.until_idle()
    assert server.results(study) == first


def test_images_are_fetched_while_the_study_arrives_and_only_once(start_orthanc, tmp_path):
    server = start_orthanc(StableAge=3600)
    rig, paths = Rig(server, tmp_path / "state"), []
    rig.orthanc.http.event_hooks["request"].append(lambda request: paths.append(request.url.path))
    study = server.upload(tiny_series(UID))
    rig.until(lambda: len(rig.leftovers()) == 2)
    server.upload(tiny_series(UID, "dce"))
    rig.until(lambda: len(rig.leftovers()) == 4)
    assert rig.job(study)["state"] == "arriving" and not rig.pool.requests
    assert sum(path.endswith("/file") for path in paths) == 4


def test_a_study_that_keeps_failing_is_set_aside_blocks_nothing_and_can_be_retried(server, rig):
    def crash_on_the_bad_one():
        if rig.pool.requests[-1].files.uid == UID:
            raise WorkerLostError("The analysis crashed in the maps stage.")

    rig.pool.during = crash_on_the_bad_one
    bad, good = server.upload(tiny_series(UID)), server.upload(tiny_series("1.2.4"))
    rig.until_idle()
    assert [request.files.uid for request in rig.pool.requests].count(UID) == 3
    assert (rig.job(bad)["state"], rig.job(bad)["reason"]) == (
        "failed",
        "The analysis crashed in the maps stage.",
    )
    assert the_notice(server, bad)
    assert sorted(server.results(good).values()) == WHOLE_SET
    rig.pool.during = lambda: None
    rig.jobs.ask(rig.jobs.named(UID))
    rig.until_idle()
    assert sorted(server.results(bad).values()) == WHOLE_SET


def test_new_images_get_attempts_of_their_own(server, tmp_path):
    def arrive_and_crash():
        server.upload(tiny_series(UID, "dce"))
        raise WorkerLostError("The analysis crashed.")

    rig = Rig(server, tmp_path / "state", backoff=Backoff(0.05, attempts=1))
    study = server.upload(tiny_series(UID))
    once(rig, arrive_and_crash)
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET


def test_a_study_that_brings_the_worker_down_each_time_is_set_aside(server, rig):
    study = server.upload(tiny_series(UID))
    server.wait_until_stable(study)
    rig.pool.during = raising(SystemExit())
    for _ in range(worker.MAX_STARTS):
        with pytest.raises(SystemExit):
            rig.turn()
    rig.until_idle()
    assert "stopped each time" in rig.job(study)["reason"]
    assert the_notice(server, study)


def test_a_full_disk_uses_up_no_attempts_and_shows_in_health(server, rig):
    monitor = Monitor(rig.ledger)
    monitor.problem = None
    study = server.upload(tiny_series(UID))
    rig.pool.during = raising(OSError(errno.ENOSPC, "No space left on device"))
    rig.until(lambda: len(rig.pool.requests) == 5)
    assert not server.results(study) and not rig.leftovers()
    status, _, body = monitor.answer("/health")
    assert status == 503 and b"No space left" in body
    rig.pool.during = lambda: None
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET
    assert monitor.answer("/health")[0] == 200


def test_a_foreign_error_is_not_quoted(server, rig):
    study = server.upload(tiny_series(UID))
    rig.pool.during = raising(ValueError(NAME))
    rig.until_idle()
    assert rig.job(study)["reason"] == "The worker failed with ValueError; please report this."


def test_a_study_past_the_size_limit_or_with_lost_files_gets_a_notice(server, rig, monkeypatch):
    lost = server.upload(tiny_series("1.1"))
    for path in [path for path in (server.folder / "storage").rglob("*") if path.is_file()]:
        path.unlink()
    rig.until_idle()
    monkeypatch.setattr(downloads, "MAX_STUDY_GB", 1e-7)
    large = server.upload(tiny_series("1.2"))
    rig.until_idle()
    assert "Orthanc refused GET /instances" in rig.job(lost)["reason"]
    assert "past the limit" in rig.job(large)["reason"]
    assert the_notice(server, lost) and the_notice(server, large) and not rig.pool.requests
