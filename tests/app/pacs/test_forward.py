import pytest
from pydicom.uid import SegmentationStorage

from prostate_cad.app.pacs import forward
from support.pacs import WHOLE_SET, Rig, tiny_series


@pytest.fixture
def pair(start_orthanc, tmp_path):
    def started(**settings):
        archive = start_orthanc(**settings)
        server = start_orthanc(DicomModalities={"archive": archive.modality})
        return Rig(server, tmp_path / "state", ["archive"]), archive

    return started


def test_an_archive_that_was_down_gets_the_results_once_without_a_second_analysis(pair):
    rig, archive = pair()
    archive.kill()
    study = rig.server.upload(tiny_series("1.1"))
    rig.until(lambda: "pending. Orthanc refused" in (rig.job(study).get("forwarding") or ""))
    assert rig.job(study)["state"] == "done"
    archive.start()
    rig.until_idle()
    assert sorted(archive.results(study).values()) == WHOLE_SET
    assert archive.get("/statistics")["CountInstances"] == 5
    assert (rig.job(study)["forwarding"], len(rig.pool.requests)) == ("archive: 3 series sent", 1)
    archive.http.delete(f"/studies/{study}")
    rig.jobs.ask([study])
    rig.until_idle()
    assert not archive.get("/studies")


def test_a_refused_class_holds_up_no_other_and_goes_after_a_retry(pair, monkeypatch, tmp_path):
    monkeypatch.setattr(forward, "ATTEMPTS", 2)
    rig, archive = pair(UnknownSopClassAccepted=False)
    rig.pool.tags = {"RESEARCH map": {"SOPClassUID": SegmentationStorage + ".99"}}
    study = rig.server.upload(tiny_series("1.1"))
    rig.until_idle()
    assert sorted(archive.results(study).values()) == WHOLE_SET[1:]
    assert "archive: 1 series failed" in rig.job(study)["forwarding"]
    archive.kill()
    archive.settings["UnknownSopClassAccepted"] = True
    archive.start()
    rig.jobs.ask(rig.jobs.failed())
    rig.until_idle()
    assert sorted(archive.results(study).values()) == WHOLE_SET


def test_a_set_that_has_lost_a_series_is_not_forwarded(pair):
    rig, archive = pair()
    forwarders, rig.forwarders = rig.forwarders, []
    study = rig.server.upload(tiny_series("1.1"))
    rig.until(lambda: rig.job(study).get("state") == "done")
    series = rig.server.http.post("/tools/lookup", content=min(rig.server.results(study))).json()[0]
    rig.server.http.delete(series["Path"])
    rig.forwarders = forwarders
    rig.until_idle()
    assert not archive.get("/studies")
    assert "3 series dropped" in rig.job(study)["forwarding"]
