"""`prostate-cad serve` as its own process, with the real graph and a real Orthanc."""

import io
import os
import re
import resource
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pydicom
import pytest
from prometheus_client.parser import text_string_to_metric_families

from prostate_cad.app.graph import ANALYSIS
from support.orthanc import PASSWORD, PLUGIN, free_port
from support.pacs import COMMAND, NAME, PATIENT_ID, Serve, tiny_series

MANUAL = Path(__file__).parents[3] / "docs" / "orthanc.md"
SMALL = {"t2w_pixels": 128, "dce_phases": 0, "patient_name": NAME, "patient_id": PATIENT_ID}


@pytest.fixture
def files(phantom_study):
    return sorted(phantom_study(**SMALL).rglob("*.dcm"))


def assert_one_whole_set(server, study):
    results = server.results(study)
    descriptions = [description for description, _ in results.values()]
    assert len(set(descriptions)) == len(descriptions)
    assert not any("NOT ANALYSED" in description for description in descriptions)
    series = server.get(f"/studies/{study}/series")
    ours = [member for member in series if member["MainDicomTags"]["SeriesInstanceUID"] in results]
    modalities = [member["MainDicomTags"]["Modality"] for member in ours]
    assert [modalities.count(name) for name in ("SEG", "SR", "DOC", "RTSTRUCT")] == [1, 1, 1, 0]
    segmentation = server.first_image(ours[modalities.index("SEG")]["MainDicomTags"]["SeriesInstanceUID"])
    t2w_slices = len(segmentation.ReferencedSeriesSequence[0].ReferencedInstanceSequence)
    assert [count for _, count in results.values() if count > 1] == [t2w_slices]  # The overlay.
    return segmentation


def metrics(worker):
    families = text_string_to_metric_families(worker.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_a_real_study_from_a_scanner_gets_one_set_which_is_forwarded(
    start_orthanc, real_study, program, tmp_path
):
    archive = start_orthanc()
    modalities = {"archive": archive.modality}
    server = start_orthanc(**PLUGIN, AuthenticationEnabled=True, DicomModalities=modalities, StableAge=3)
    folder, secret = real_study("ProstateX-0015"), tmp_path / "password"
    secret.write_text(f"{PASSWORD}\r\n", encoding="utf-8-sig")
    options = ["--forward", "archive", "--password-file", secret]
    with Serve(server, tmp_path / "state", *options, PROSTATE_CAD_ORTHANC_PASSWORD="") as worker:
        server.storescu(program("storescu"), folder)
        (study,) = server.get("/studies")
        assert worker.finished(study)["state"] == "done"
        server.wait_until_stable(study)
        made = server.results(study)
        worker.until(lambda: worker.job(study)["forwarding"] == f"archive: {len(made)} series sent")
        assert_one_whole_set(server, study)
        assert archive.results(study) == made
        count = sum(count for _, count in made.values())
        assert archive.get("/statistics")["CountInstances"] == count
        assert server.get("/statistics")["CountInstances"] == count + len(list(folder.rglob("*.dcm")))
        assert server.get(f"/studies/{study}/prostate-cad")["state"] == "done"
        assert worker.get("/health").json() == {"healthy": True, "problem": None}
        figures = metrics(worker)
        assert (
            figures["prostate_cad_jobs", "done"] == figures["prostate_cad_analysis_seconds_count", "ok"] == 1
        )
        assert figures["prostate_cad_deliveries", "archive", "sent"] == len(made)
        children = psutil.Process(worker.process.pid).children()
        worker.process.terminate()
        assert worker.exit_code() == 0
    assert children and not any(child.is_running() for child in children)
    assert not worker.leftovers()
    assert "ProstateX" not in worker.log and "Traceback" not in worker.log


def test_a_study_in_two_halves_outlasts_a_killed_worker_and_a_restart_of_orthanc(server, files, tmp_path):
    t2w = [path for path in files if path.parent.name.startswith("1-")]
    with Serve(server, tmp_path / "state") as worker:
        study = server.upload([path for path in files if path not in t2w])
        assert "T2" in worker.finished(study)["reason"]
        (notice,) = server.results(study)
        assert server.first_image(notice).PatientName == NAME

        worker.on_line = lambda line: "stage gland" in line and worker.process.kill()
        server.upload(t2w)
        worker.exit_code()
        assert worker.job(study)["state"] == "running" and worker.leftovers()

        worker.on_line = lambda line: "stage maps" in line and server.kill()
        worker.start()
        worker.until(lambda: worker.job(study)["state"] == "blocked")
        assert worker.get("/health").status_code == 503
        worker.on_line = lambda line: None
        server.start()
        server.upload(files)
        assert worker.finished(study)["state"] == "done"
        segmentation = assert_one_whole_set(server, study)
        assert [item.SeriesInstanceUID for item in segmentation.RelatedSeriesSequence] == [notice]
        assert not worker.leftovers()
        worker.until(lambda: worker.get("/health").is_success)
    assert PATIENT_ID not in worker.log and "Müller" not in worker.log


def test_a_worker_that_cannot_write_waits_and_one_past_its_limit_says_so(server, files, tmp_path):
    with Serve(server, tmp_path / "state", "--memory-limit", "100", "--attempts", "1") as worker:
        resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
        study = server.upload(files)
        worker.until(lambda: "ledger" in (worker.get("/health").json()["problem"] or ""))
        resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert "memory limit of 100 MB" in worker.finished(study)["reason"]
        assert ["NOT ANALYSED" in text for text, _ in server.results(study).values()] == [True]


def test_a_wrong_set_up_ends_the_start_and_a_changed_password_loses_nothing(start_orthanc, tmp_path):
    def refusal(*options, **environment):
        with Serve(server, tmp_path / "state", *options, **environment) as refused:
            assert refused.exit_code() == 2
            (line,) = refused.lines
            return line

    server = start_orthanc(AuthenticationEnabled=True)
    assert "refused the user name or password" in refusal(PROSTATE_CAD_ORTHANC_PASSWORD="wrong")
    with socket.create_server(("127.0.0.1", port := free_port())):
        assert "already in use" in refusal("--monitor", str(port))
    with Serve(server, tmp_path / "state") as worker:
        assert "Another worker" in refusal()
        users, server.settings["RegisteredUsers"] = server.settings["RegisteredUsers"], {"other": PASSWORD}
        server.kill()
        server.http.auth = ("other", PASSWORD)
        server.start()
        study = server.upload(tiny_series("1.1", BodyPartExamined="KNEE"))
        worker.until(lambda: "password" in (worker.get("/health").json()["problem"] or ""))
        server.settings["RegisteredUsers"] |= users
        server.kill()
        server.start()
        assert worker.finished(study)["state"] == "skipped"


@pytest.mark.acceptance
def test_the_manual_leads_from_nothing_to_a_result(program, tmp_path):
    script = re.findall(r"^```sh\n(.*?)^```", MANUAL.read_text(encoding="utf-8"), re.M | re.S)
    install, start, send, stop = script[:4]
    assert "apt" in install
    listing = "until prostate-cad jobs --state state | grep ' done '; do sleep 1; done\n"
    commands = f"trap '{stop}' EXIT\n{start}{send}{listing}"
    for port in ("8043", "4243"):
        commands = commands.replace(port, str(free_port()))
    places = [COMMAND.parent, Path(program("Orthanc")).parent, Path(program("storescu")).parent, "/usr/bin"]
    environment = os.environ | {"PATH": ":".join(map(str, places)), "PROSTATE_CAD_MONITOR": "off"}
    with subprocess.Popen(
        ["bash", "-euc", commands], cwd=tmp_path, env=environment, process_group=0
    ) as shell:
        try:
            assert shell.wait(600) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    assert "The results are stored" in (tmp_path / "worker.log").read_text()


@pytest.mark.acceptance
def test_a_worker_killed_at_each_stage_in_turn_gives_one_set(server, files, tmp_path):
    with Serve(server, tmp_path / "state") as worker:
        for number, operator in enumerate(ANALYSIS):
            worker.on_line = lambda line, stage=operator.stage: (
                f"stage {stage}" in line and worker.process.kill()
            )
            if number:
                worker.launch()
            else:
                study = server.upload(files)
            assert worker.exit_code() == -signal.SIGKILL
            assert not server.results(study)
        worker.on_line = lambda line: None
        worker.start()
        assert worker.finished(study)["state"] == "done"
        assert_one_whole_set(server, study)
        assert not worker.leftovers()


@pytest.mark.acceptance
@pytest.mark.parametrize("room_kb", [200, 1500], ids=["in the download", "in the export"])
def test_a_full_state_folder_loses_no_study(server, files, program, tmp_path, room_kb):
    private = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    state = tmp_path / "state"
    state.mkdir()
    mount = ["sh", "-c", f'mount -t tmpfs -o size={room_kb}k tmpfs "$0" && exec "$@"', state]
    with Serve(server, state, prefix=private + mount) as worker:
        study = server.upload(files)
        worker.until(lambda: worker.log.count("No space left") >= 4)
        worker.until(lambda: worker.get("/health").status_code == 503)
        assert not server.results(study)
        inside = [
            program("nsenter"),
            "--target",
            str(worker.process.pid),
            "--user",
            "--mount",
            "--preserve-credentials",
        ]
        subprocess.run([*inside, "mount", "-o", "remount,size=100m", state], check=True)
        worker.until(lambda: ": done." in worker.log)
        assert_one_whole_set(server, study)


def variant(files, number):
    """Another study of the same pixels. Of each ten, one is a knee, one lacks a T2w, and one is cut short."""
    for position, path in enumerate(files):
        image = pydicom.dcmread(path)
        for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
            image[keyword].value = f"{image[keyword].value[:50].rstrip('.')}.{number + 1}"
        if number % 10 == 3:
            image.BodyPartExamined, image.StudyDescription = "KNEE", "Knee"
        if number % 10 == 5 and path.parent == files[0].parent:
            continue
        if number % 10 == 7 and position == 7:
            image.PixelData = image.PixelData[:1000]
        image.save_as(file := io.BytesIO())
        yield file.getvalue()


@pytest.mark.acceptance
def test_a_hundred_studies_are_each_accounted_for_and_memory_stays_flat(start_orthanc, files, tmp_path):
    server, studies, memory_mb, open_files = start_orthanc(**PLUGIN), [], [], []
    with Serve(server, tmp_path / "state") as worker:
        for start in range(0, 100, 10):
            studies += [server.upload(variant(files, number)) for number in range(start, start + 10)]
            states = [worker.finished(study)["state"] for study in studies]
            family = [parent := psutil.Process(worker.process.pid), *parent.children()]
            memory_mb.append([round(process.memory_info().rss / 2**20) for process in family])
            open_files.append(sum(process.num_fds() for process in family))
        assert not worker.leftovers()
        assert metrics(worker)["prostate_cad_analysis_seconds_count", "ok"] == 70
    print("MB of the worker and its analyser:", memory_mb, "Open files:", open_files)
    assert states == [
        {3: "skipped", 5: "failed", 7: "failed"}.get(number % 10, "done") for number in range(100)
    ]
    for study, state in zip(studies, states, strict=True):
        if state == "done":
            assert_one_whole_set(server, study)
        else:
            assert len(server.results(study)) == (state == "failed")
    assert max(map(sum, memory_mb[5:])) < 1.1 * max(map(sum, memory_mb[:2]))
    assert open_files[-1] <= open_files[0] + 3
    listed = subprocess.run(
        [COMMAND, "jobs", "--state", worker.state], capture_output=True, text=True, check=True
    )
    assert listed.stdout.endswith("In all: 70 done, 20 failed, 10 skipped.\n")
