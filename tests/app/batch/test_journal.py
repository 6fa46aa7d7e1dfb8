from dataclasses import replace

import pytest

from prostate_cad.app.batch.journal import JOURNAL_FILE, open_journal
from prostate_cad.operators.domain.case import Request
from prostate_cad.operators.domain.errors import UsageError
from prostate_cad.operators.domain.result import Result
from prostate_cad.operators.load.find import find_studies
from support.archives import add_study

RECIPE = "recipe"


@pytest.fixture
def recorded(tmp_path, phantom_study):
    """A study with a result in the journal, and a function that asks whether that is still current."""
    study, uid = add_study(tmp_path, phantom_study, 0)
    folder = tmp_path / "results" / uid
    result = Result(status="ok", study_uid=uid, score=0.1 + 0.2, files=("map.dcm",))

    def request():
        return Request(files=find_studies(study)[0])

    def current(recipe=RECIPE, **fields):
        with open_journal(folder.parent) as journal:
            return journal.current_result(replace(request(), **fields), recipe) == result

    with open_journal(folder.parent) as journal:
        folder.mkdir()
        (folder / "map.dcm").touch()
        (folder / "result.json").write_text(result.model_dump_json(indent=2))
        journal.record(request(), RECIPE, result)
    assert current()
    return study, folder, current


def test_another_recipe_or_choice_of_series_is_another_result(recorded):
    _, _, current = recorded
    assert not current("other")
    assert not current(chosen_series={"t2w": "1"})


def test_a_changed_image_ends_a_result(recorded):
    study, _, current = recorded
    image = next(study.rglob("*.dcm"))
    image.write_bytes(image.read_bytes()[:-2] + b"\1\1")
    assert not current()


def test_a_lost_image_ends_a_result(recorded):
    study, _, current = recorded
    next(study.rglob("*.dcm")).unlink()
    assert not current()


@pytest.mark.parametrize("name", ["map.dcm", "result.json"])
def test_a_lost_output_ends_a_result(recorded, name):
    _, folder, current = recorded
    (folder / name).unlink()
    assert not current()


def test_a_result_that_another_run_replaced_is_not_ours(recorded):
    study, folder, _ = recorded
    (folder / "result.json").write_text(Result(status="ok", study_uid=folder.name, key="k").model_dump_json())
    with open_journal(folder.parent) as journal:
        assert journal.current_result(Request(files=find_studies(study)[0]), RECIPE) is None


def test_damage_to_one_line_spares_the_others(recorded):
    _, folder, current = recorded
    with (folder.parent / JOURNAL_FILE).open("ab") as file:
        file.write(b"\0\xff3f")
    assert current()


def test_the_users_own_summary_is_kept(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(UsageError, match="your own summary"), open_journal(tmp_path):
        pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
