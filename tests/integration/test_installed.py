"""The package works outside its checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import numpy as np
import pytest

from prostate_cad.app.research.phantom import Phantom

ROOT = Path(__file__).parents[2]
SOURCES = ("app", "operators", "model_artifacts")


def call(*command, **keywords):
    done = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def assert_the_demo_finds_its_lesion(program, folder):
    call(program, "demo", "-o", "demo", cwd=folder)
    [path] = folder.glob("demo/*/result.json")
    result = json.loads(path.read_bytes())
    [lesion] = result["lesions"]
    assert np.linalg.norm(np.subtract(lesion["center_lps_mm"], Phantom().lesions[0].center_lps_mm)) < 3
    assert result["gland_volume_ml"] == pytest.approx(Phantom().gland_ml, rel=0.1)
    assert result["warnings"] == []


def test_the_wheel_has_every_file_and_runs_the_demo(checkout, tmp_path):
    files = [path for name in SOURCES for path in (checkout / name).rglob("*") if path.is_file()]
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, checkout)
    [wheel] = tmp_path.glob("*.whl")
    packed = set(zipfile.ZipFile(wheel).namelist())
    assert {f"prostate_cad/{path.relative_to(checkout)}" for path in files} <= packed
    assert {name.split("/")[0].split("-")[0] for name in packed} == {"prostate_cad"}

    # It borrows this environment's libraries, but not the hook that leads to the checkout.
    environment = tmp_path / "environment"
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    [site] = environment.glob("lib/*/site-packages")
    call(sys.executable, "-m", "pip", "--python", environment / "bin/python", "install", "--no-deps", wheel)
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert_the_demo_finds_its_lesion(environment / "bin/prostate-cad", tmp_path)


@pytest.mark.acceptance
def test_a_fresh_install_from_git_runs_the_demo_and_a_real_study(program, real_study, tmp_path):
    program("git")
    call(sys.executable, "-m", "venv", tmp_path / "environment")
    programs = tmp_path / "environment" / "bin"
    call(programs / "pip", "install", f"git+{ROOT.as_uri()}", env=os.environ | {"PIP_NO_INPUT": "1"})
    assert_the_demo_finds_its_lesion(programs / "prostate-cad", tmp_path)
    assert "lesion" in call(
        programs / "prostate-cad", "run", real_study("ProstateX-0015"), "-o", tmp_path / "out"
    )
