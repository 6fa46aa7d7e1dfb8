import shutil

from prostate_cad.app.pacs import changes
from support.pacs import WHOLE_SET, Rig, tiny_series


def test_the_first_start_leaves_the_archive_alone_until_asked_and_new_studies_go_first(server, tmp_path):
    old = server.upload(tiny_series("1.1"))
    server.wait_until_stable(old)
    server.http.put(f"/studies/{old}/metadata/2000", content="somebody else's")
    rig = Rig(server, tmp_path / "state")
    rig.until_idle()
    assert not rig.jobs.listed()
    rig.changes.start(backfill=True)
    server.wait_until_stable(server.upload(tiny_series("1.2")))
    rig.until_idle()
    rig.changes.start(backfill=True)
    rig.until_idle()
    assert [request.files.uid for request in rig.pool.requests] == ["1.2", "1.1"]


def test_what_arrived_while_the_worker_was_down_is_found_across_pages(server, rig, monkeypatch):
    monkeypatch.setattr(changes, "PAGE", 3)
    studies = [server.upload(tiny_series(f"1.{number}")) for number in range(4)]
    server.http.delete(f"/studies/{studies.pop(1)}")
    Rig(server, rig.state).until_idle()
    assert [sorted(server.results(study).values()) for study in studies] == [WHOLE_SET] * 3


def test_a_study_that_a_restarted_orthanc_never_calls_stable_is_analysed(start_orthanc, tmp_path):
    server = start_orthanc(StableAge=3600)
    first, second = tiny_series("1.1")
    study = server.upload([first])
    rig = Rig(server, tmp_path / "state")
    server.upload([second])  # Neither a new study nor a new series.
    server.kill()
    server.start()
    rig.until(lambda: rig.job(study).get("state") == "done")
    assert "StableStudy" not in {change["ChangeType"] for change in server.get("/changes")["Changes"]}
    assert sorted(server.results(study).values()) == WHOLE_SET


def test_a_replaced_database_is_followed_from_its_new_changes(server, rig):
    for number in range(3):
        server.upload(tiny_series(f"1.{number}"))
    rig.until_idle()
    server.kill()
    shutil.rmtree(server.folder / "index")
    server.start()
    study = server.upload(tiny_series("2.1"))
    rig.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET
