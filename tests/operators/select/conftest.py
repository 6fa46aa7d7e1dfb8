import pytest

from support.reading import read
from support.rewrites import EditableStudy


@pytest.fixture(scope="session")
def small_files(real_study):
    return EditableStudy.files(real_study("ProstateX-0000"), phases=7, half_length_mm=13)


@pytest.fixture
def study(small_files):
    """The middle slices and the first phases of a real study, to be changed and written."""
    return EditableStudy(small_files)


@pytest.fixture(scope="session")
def small_folder(small_files, tmp_path_factory):
    return EditableStudy(small_files).write(tmp_path_factory.mktemp("small"))


@pytest.fixture(scope="session")
def original(small_folder):
    return read(small_folder)[0]
