import os
import resource
import shutil
import signal
from types import SimpleNamespace

import psutil
import pydicom
import pytest

from prostate_cad.app.batch.journal import open_journal
from support.archives import PATIENT, add_study, partial_folders, results, run, start_run, summary
from support.orthanc import eventually


@pytest.fixture(scope="module")
def finished(tmp_path_factory, phantom_study):
    """An archive that has been run: two good studies, a damaged one and a CT. Its output lies inside it."""
    tree = tmp_path_factory.mktemp("archive")
    folders, uids = zip(*(add_study(tree, phantom_study, seed) for seed in range(4)), strict=True)
    image = next(folders[2].glob("*t2*/0005.dcm"))
    image.write_bytes(image.read_bytes()[:-9000])
    for path in folders[3].rglob("*.dcm"):
        image = pydicom.dcmread(path)
        image.Modality, image.SOPClassUID, image.BodyPartExamined = "CT", pydicom.uid.CTImageStorage, "HEAD"
        image.save_as(path)
    output = tree / "results"
    return SimpleNamespace(tree=tree, folders=folders, uids=uids, output=output, done=run(tree, "-o", output))


@pytest.fixture
def pair(tmp_path, phantom_study):
    """An archive of two good studies, not yet run."""
    tree = tmp_path / "archive"
    uids = [add_study(tree, phantom_study, seed)[1] for seed in range(2)]
    return SimpleNamespace(tree=tree, uids=uids, output=tmp_path / "results")


def stamps(output):
    return {path.parent.name: path.stat().st_mtime_ns for path in output.glob("*/result.json")}


def test_each_study_is_accounted_for(finished):
    rows, written = summary(finished.output), results(finished.output)
    assert [rows[uid]["status"] for uid in finished.uids] == ["ok", "ok", "failed", "skipped"]
    assert [rows[uid]["lesions"] for uid in finished.uids] == ["1", "1", "", ""]
    good, _, damaged, _ = finished.uids
    assert float(rows[good]["score"]) == pytest.approx(written[good]["score"], abs=1e-4)
    assert rows[damaged]["reason"] == written[damaged]["reason"] != ""
    assert finished.done.returncode == 1
    assert finished.done.stdout == "2 analysed, 1 skipped, 1 failed: see summary.csv.\n"
    assert "[4/4]" in finished.done.stderr


def test_no_patient_is_named(finished):
    told = finished.done.stdout + finished.done.stderr + (finished.output / "summary.csv").read_text()
    assert PATIENT.split("^")[0] not in told


def test_a_study_gives_the_same_alone_and_in_an_archive(finished, tmp_path):
    assert run(finished.folders[0], "-o", tmp_path).returncode == 0
    assert results(tmp_path) == {finished.uids[0]: results(finished.output)[finished.uids[0]]}


def test_a_second_run_repeats_only_what_failed(finished):
    before, rows = stamps(finished.output), summary(finished.output)
    done = run(finished.tree, "-o", finished.output, "--jobs", 1)
    assert [uid for uid, stamp in stamps(finished.output).items() if stamp != before[uid]] == [
        finished.uids[2]
    ]
    assert "3 of 4 studies have a current result" in done.stderr
    assert summary(finished.output) == rows


def test_other_settings_analyse_again(finished, tmp_path):
    output = shutil.copytree(finished.output, tmp_path / "results")
    run(finished.tree, "-o", output, "--jobs", 1, "--nifti")
    assert all(list((output / uid).glob("*.nii.gz")) for uid in finished.uids[:2])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_resumes(pair, number):
    process = start_run(pair.tree, "-o", pair.output, "--jobs", 1)
    first = process.stderr.readline().split()[1]
    (second,) = set(pair.uids) - {first}
    eventually(lambda: list(pair.output.glob(f".partial-{second}*")))
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    eventually(lambda: not any(map(alive, children)))
    assert list(results(pair.output)) == [first]
    if number == signal.SIGINT:
        assert process.returncode == 130
        assert partial_folders(pair.output) == []
        assert summary(pair.output)[second]["status"] == "pending"

    before = stamps(pair.output)[first]
    assert run(pair.tree, "-o", pair.output, "--jobs", 1).returncode == 0
    assert stamps(pair.output)[first] == before
    assert [row["status"] for row in summary(pair.output).values()] == ["ok", "ok"]
    assert partial_folders(pair.output) == []


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_crash_costs_one_study(pair):
    process = start_run(pair.tree, "-o", pair.output, "--jobs", 1)
    eventually(lambda: partial_folders(pair.output))
    psutil.Process(process.pid).children()[0].kill()
    process.communicate()
    failed, good = sorted(summary(pair.output).values(), key=lambda row: row["status"])
    assert (failed["status"], good["status"], process.returncode) == ("failed", "ok", 1)
    assert "crashed" in failed["reason"]
    assert [path.name for path in (pair.output / failed["study_uid"]).iterdir()] == ["result.json"]
    assert partial_folders(pair.output) == []


def test_two_runs_do_not_share_a_folder(pair):
    with open_journal(pair.output):
        done = run(pair.tree, "-o", pair.output, "--jobs", 1)
    assert (done.returncode, done.stderr) == (2, "Error: Another run is writing to the output folder.\n")


def test_what_describes_one_study_is_refused_for_many(pair):
    done = run(pair.tree, "-o", pair.output, "--psa", 6)
    assert (done.returncode, pair.output.exists()) == (2, False)
    assert "the input has 2" in done.stderr


def test_a_full_disk_stops_the_run_and_blames_no_study(pair):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = run(pair.tree, "-o", pair.output, "--jobs", 1, preexec_fn=little_room, env=environment)
    assert done.returncode == 1
    assert done.stderr.strip() == "Error: The results cannot be written: File too large."
    assert [row["status"] for row in summary(pair.output).values()] == ["pending", "pending"]
    assert sorted(path.name for path in pair.output.iterdir()) == [".journal", "summary.csv"]
