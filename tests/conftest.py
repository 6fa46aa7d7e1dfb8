import os
import shutil
import sys
import tarfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from prostate_cad.app.research.phantom import Phantom, write_phantom_study

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    folder = os.environ.get("PROSTATE_CAD_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set PROSTATE_CAD_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_study(data, tmp_path_factory):
    """`real_study("ProstateX-0000")` is that study's folder. Tests share it, so copy it before a change."""

    @cache
    def unpacked(name):
        folder = tmp_path_factory.mktemp("study")
        with tarfile.open(data / "studies" / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        return folder / name

    return unpacked


@pytest.fixture(scope="session")
def phantom_study(tmp_path_factory):
    """`phantom_study(dce_phases=0)` is the folder of that `Phantom`. Tests share it too."""

    @cache
    def written(**fields):
        folder = tmp_path_factory.mktemp("phantom")
        write_phantom_study(folder, Phantom(**fields))
        return folder

    return written


@pytest.fixture(scope="session")
def program():
    """`program("dciodvfy")` is the path of an outside program. The test skips if it is not installed."""

    def found(name):
        places = [str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"]
        return shutil.which(name, path=os.pathsep.join(places)) or pytest.skip(f"needs the program {name}")

    return found
