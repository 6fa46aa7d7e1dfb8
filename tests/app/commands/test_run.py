import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from prostate_cad.app.research.phantom import Phantom
from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.domain.volume_files import write_volume
from support.archives import SMALL, partial_folders, results, run, start_run
from support.orthanc import eventually

ROOT = Path(__file__).parents[3]


@pytest.fixture
def study(phantom_study):
    return phantom_study(**SMALL)


def test_monai_deploys_variables_start_the_application(study, tmp_path):
    variables = {
        "HOLOSCAN_INPUT_PATH": study,
        "HOLOSCAN_OUTPUT_PATH": tmp_path / "output",
        "HOLOSCAN_MODEL_PATH": ROOT / "model_artifacts",
        "HOLOSCAN_WORKDIR": tmp_path / "work",
    }
    subprocess.run([sys.executable, ROOT / "app"], env=os.environ | variables, cwd=tmp_path, check=True)
    assert [path.name for path in (tmp_path / "output").iterdir()] == [Phantom(**SMALL).uid("study")]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["output", "work"]


def test_a_zip_with_the_users_mask_and_psa(study, tmp_path):
    phantom = Phantom(**SMALL)
    gland = Volume(Pelvis(phantom, phantom.t2w_grid).gland, phantom.t2w_grid)
    write_volume(gland, tmp_path / "gland.nii.gz")
    shutil.make_archive(tmp_path / "study", "zip", study)
    options = ["--gland", "gland.nii.gz", "--psa", 8, "--series", "t2w=1", "--nifti", "-l", "error"]
    done = run("-i", "study.zip", "-o", "out", *options, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    (result,) = results(tmp_path / "out").values()
    assert result["gland_volume_ml"] == pytest.approx(gland.volume_ml, abs=0.06)
    assert result["psa_density_ng_ml2"] == pytest.approx(8 / gland.volume_ml, abs=0.006)
    assert any(name.endswith(".nii.gz") for name in result["files"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Name the input"),
        (["missing"], "does not exist"),
        (["-i", "missing"], "does not exist"),
        ([".", "--psa", "-1"], "--psa"),
        ([".", "--psa", "nan"], "--psa"),
        ([".", "--jobs", "0"], "--jobs"),
        ([".", "--series", "t2w"], "--series"),
    ],
)
def test_a_wrong_call_exits_with_2(tmp_path, options, cause):
    done = run(*options, "-o", "out", cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_an_empty_folder_gets_one_sentence(tmp_path):
    done = run(tmp_path, "-o", tmp_path / "out")
    assert (done.returncode, len(done.stderr.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])
    assert "DICOM" in done.stderr


def test_ctrl_c_leaves_nothing(study, tmp_path):
    process = start_run(study, "-o", tmp_path)
    eventually(lambda: partial_folders(tmp_path))
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
