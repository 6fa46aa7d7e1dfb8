import shutil

import pytest

from prostate_cad.app.models import model_folder, model_version
from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.domain.errors import ModelError
from prostate_cad.operators.domain.manifest import write_manifest
from prostate_cad.operators.gland.network import load_network


def test_shipped_models_stand_in_for_those_that_a_folder_lacks(tmp_path):
    write_manifest(tmp_path / "classifier", 1, {})
    assert model_folder("classifier", tmp_path) == tmp_path / "classifier"
    assert model_folder("gland", tmp_path) == SHIPPED / "gland"


def test_a_folder_with_no_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match="holds no model"):
        model_folder("classifier", tmp_path)


def test_the_version_follows_the_weights_and_not_the_card(tmp_path):
    folder = shutil.copytree(SHIPPED / "gland", tmp_path / "gland")
    (folder / "README.md").write_text("Reworded.")
    assert model_version(folder) == model_version(SHIPPED / "gland")
    (folder / "network.onnx").write_bytes(b"other")
    assert model_version(folder) != model_version(SHIPPED / "gland")


@pytest.mark.parametrize(("version", "message"), [(99, "format version 99"), (1, "not an ONNX network")])
def test_a_damaged_or_newer_model_is_refused(tmp_path, version, message):
    write_manifest(tmp_path, version, {})
    with pytest.raises(ModelError, match=message):
        load_network(tmp_path)
