import os
from pathlib import Path

import pytest

from prostate_cad.app.batch.results import remove_partial
from prostate_cad.app.output_folder import whole_folder


def write_result(folder, text):
    with whole_folder(folder) as new:
        (new / "result.json").write_text(f'{{"files": [], "text": "{text}"}}')


def killed_at_rename(folder, renames):
    """Writes a result in a process that dies, with no clean-up, after so many renames."""
    if os.fork():
        os.wait()
        return
    rename, left = Path.rename, iter(range(renames, -1, -1))

    def fatal(path, target):
        if next(left) == 0:
            os._exit(0)
        return rename(path, target)

    Path.rename = fatal
    try:
        write_result(folder, "second")
    finally:
        os._exit(0)


@pytest.mark.parametrize("renames", [0, 1])
def test_the_users_files_outlive_a_kill(tmp_path, renames):
    write_result(tmp_path / "1.2", "first")
    (tmp_path / "1.2/notes.txt").write_text("mine")
    killed_at_rename(tmp_path / "1.2", renames)
    assert list(tmp_path.glob(".partial-*"))
    remove_partial(tmp_path, "1.2")
    assert [path.name for path in tmp_path.iterdir()] == ["1.2"]
    assert (tmp_path / "1.2/notes.txt").read_text() == "mine"
    assert "first" in (tmp_path / "1.2/result.json").read_text()


def test_a_study_with_a_longer_name_is_left_to_finish(tmp_path):
    with whole_folder(tmp_path / "1.2-3") as new:
        remove_partial(tmp_path, "1.2")
        assert new.is_dir()
