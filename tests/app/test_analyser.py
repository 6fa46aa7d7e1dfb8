import json

import pytest

from prostate_cad.app.analyser import Analyser
from prostate_cad.app.settings import Settings
from prostate_cad.operators.domain.case import Request
from prostate_cad.operators.export import operator as export
from prostate_cad.operators.load.find import find_studies
from support.archives import SMALL


@pytest.fixture
def files(phantom_study):
    return find_studies(phantom_study(**SMALL))[0]


def test_an_unforeseen_error_leaves_a_reason_and_no_half_result(files, tmp_path, monkeypatch):
    def half_written(case, _):
        (case.folder / "segmentation.dcm").touch()
        raise KeyError("Doe^John")

    monkeypatch.setattr(export, "write_outputs", half_written)
    Analyser().analyse(Request(files=files), tmp_path)
    [path] = (tmp_path / files.uid).iterdir()
    result = json.loads(path.read_bytes())
    assert (result["status"], result["lesions"], result["score"]) == ("failed", [], None)
    assert "KeyError in export/operator.py" in result["reason"]
    assert "Doe" not in path.read_text()


def test_all_that_decides_a_result_changes_the_recipe(files, tmp_path):
    (tmp_path / "a.nii").write_bytes(b"one mask")
    (tmp_path / "b.nii").write_bytes(b"another")
    unregistered = Settings.model_validate({"registration": {"enabled": False}})
    recipes = [
        Analyser().recipe(Request(files=files)),
        Analyser().recipe(Request(files=files, psa_ng_ml=4)),
        Analyser().recipe(Request(files=files, gland_mask=tmp_path / "a.nii")),
        Analyser().recipe(Request(files=files, gland_mask=tmp_path / "b.nii")),
        Analyser(unregistered).recipe(Request(files=files)),
    ]
    assert len(set(recipes)) == len(recipes)
    assert Analyser().recipe(Request(files=files)) == recipes[0]
