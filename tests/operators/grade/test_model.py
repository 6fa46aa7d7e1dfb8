import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.domain.errors import ModelError
from prostate_cad.operators.grade.model import HIGH_GRADE, SIGNIFICANT, load_model, save_model


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "grade", tmp_path / "grade")


def test_the_shipped_model_detects_with_diffusion_and_reports_no_grade():
    model = load_model(SHIPPED / "grade")
    assert model.supports(SIGNIFICANT, ["t2w", "diffusion"])
    assert not model.supports(SIGNIFICANT, ["t2w"])
    assert not model.supports(HIGH_GRADE, ["t2w", "diffusion"])


def test_the_card_gives_the_shipped_models_own_figures():
    card = (SHIPPED / "grade" / "README.md").read_text(encoding="utf-8")
    for stage in load_model(SHIPPED / "grade").validation.values():
        for figures in stage.values():
            assert "{auc:.3f} ({low:.3f} to {high:.3f})".format(**figures) in card


@pytest.mark.parametrize(("low", "supported"), [(0.6, False), (0.601, True)])
def test_a_stage_needs_a_lower_bound_above_the_limit(folder, low, supported):
    model = replace(load_model(folder), validation={SIGNIFICANT: {"diffusion": {"auc": 0.9, "low": low}}})
    assert model.supports(SIGNIFICANT, ["diffusion"]) == supported


def test_channels_without_weight_support_nothing(folder):
    model = replace(load_model(folder), validation={SIGNIFICANT: {"t2w": {"low": 0.9}}})
    assert not model.supports(SIGNIFICANT, ["t2w"])


def test_a_saved_model_gives_the_same_probabilities(folder, tmp_path):
    model = load_model(folder)
    save_model(model, tmp_path / "copy")
    samples = model.stages[SIGNIFICANT].embedding.landmarks
    ours, theirs = (
        m.stages[SIGNIFICANT].probability(samples) for m in (model, load_model(tmp_path / "copy"))
    )
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("kept_bytes", [0, 50_000])
def test_cut_off_arrays_are_refused(folder, kept_bytes):
    (folder / "arrays.npz").write_bytes((folder / "arrays.npz").read_bytes()[:kept_bytes])
    with pytest.raises(ModelError, match="damaged"):
        load_model(folder)


def test_an_array_that_needs_pickle_is_refused(folder):
    arrays = dict(np.load(folder / "arrays.npz"))
    np.savez(
        folder / "arrays.npz", **arrays | {"significant.beta": arrays["significant.beta"].astype(object)}
    )
    with pytest.raises(ModelError, match="damaged"):
        load_model(folder)


@pytest.mark.parametrize("change", [{"format_version": 99}, {"columns": ["t2w.sobel"]}, {"stages": []}])
def test_a_manifest_that_does_not_fit_is_refused(folder, change):
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | change))
    with pytest.raises(ModelError):
        load_model(folder)
