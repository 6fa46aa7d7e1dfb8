import json

import pytest

from prostate_cad.app.output_folder import whole_folder
from prostate_cad.operators.domain.errors import UsageError


def write(target, *names):
    with whole_folder(target) as folder:
        for name in names:
            (folder / name).write_text(name)
        (folder / "result.json").write_text(json.dumps({"files": names}))


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_an_interrupted_run_leaves_the_earlier_result_and_nothing_else(tmp_path):
    write(tmp_path / "1.2", "old.dcm")
    with pytest.raises(KeyboardInterrupt), whole_folder(tmp_path / "1.2") as folder:
        (folder / "new.dcm").touch()
        raise KeyboardInterrupt
    assert names_in(tmp_path) == ["1.2"]
    assert names_in(tmp_path / "1.2") == ["old.dcm", "result.json"]


def test_a_new_result_replaces_our_files_and_keeps_the_users(tmp_path):
    target = tmp_path / "1.2"
    write(target, "old.dcm")
    (target / "notes.txt").write_text("mine")
    (target / "figures").mkdir()
    (target / "figures" / "a.png").write_text("mine too")
    write(target, "new.dcm")
    assert names_in(target) == ["figures", "new.dcm", "notes.txt", "result.json"]
    assert (target / "figures" / "a.png").read_text() == "mine too"


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path):
    target = tmp_path / "1.2"
    target.mkdir()
    (target / "image.dcm").write_text("a hospital's")
    with pytest.raises(UsageError, match="holds no result"):
        write(target, "image.dcm")
    assert (target / "image.dcm").read_text() == "a hospital's"
