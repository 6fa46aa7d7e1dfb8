import json

import pytest

from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.classify.model import read_model, write_model
from prostate_cad.operators.domain.errors import ModelError

FILE = SHIPPED / "classifier" / "model.json"


def test_a_model_is_written_as_it_was_read(tmp_path):
    write_model(read_model(FILE.parent), tmp_path)
    assert (tmp_path / FILE.name).read_text() == FILE.read_text()


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model.update(format_version=99),
        lambda model: model.pop("smoother"),
        lambda model: model["features"].pop(),
        lambda model: model["zone"]["coefficients"].pop(),
        lambda model: model["lesion_score"]["terms"][1][0].__setitem__(0, "colour"),
        lambda model: model["posterior"]["cancer"]["scale"][0].__setitem__(0, -1),
        lambda model: model["posterior"]["cancer"]["coefficients"][0].__setitem__(0, float("nan")),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage):
    model = json.loads(FILE.read_text())
    damage(model)
    (tmp_path / FILE.name).write_text(json.dumps(model))
    with pytest.raises(ModelError):
        read_model(tmp_path)
