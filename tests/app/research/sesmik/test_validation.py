from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.app.commands.train import train
from prostate_cad.app.research.sesmik.comparators import compare, sesmik_name
from prostate_cad.app.research.sesmik.evaluation import per_run, signed_rank_p
from prostate_cad.app.research.sesmik.samples import read_samples
from prostate_cad.app.research.sesmik.training import train_model
from prostate_cad.app.research.sesmik.validation import cross_validate, leave_one_out, threefold
from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.grade.model import HIGH_GRADE, SIGNIFICANT, load_model


@pytest.fixture(scope="module")
def findings(data):
    return read_samples(data / "findings")


@given(st.integers(1, 4))
def test_folds_keep_a_patient_whole_and_deal_cancer_evenly(findings, repeats):
    (patient,) = leave_one_out(findings)
    with_cancer = np.unique(patient[findings.labels[SIGNIFICANT] == 1])
    for folds in threefold(findings, repeats):
        fold_of = dict(zip(patient, folds, strict=True))
        assert [fold_of[one] for one in patient] == folds.tolist()
        assert np.ptp(np.bincount([fold_of[one] for one in with_cancer])) <= 2


def test_held_out_labels_do_not_change_any_methods_scores(findings):
    folds = threefold(findings, 1).clip(max=1)
    held = folds[0] == 0
    flipped = {stage: np.where(held & (y >= 0), 1 - y, y) for stage, y in findings.labels.items()}
    ours, theirs = (
        cross_validate(samples, folds, partial(compare, trees=5), "Folds").scores
        for samples in (findings, replace(findings, labels=flipped))
    )
    assert len(ours[SIGNIFICANT]) == len(ours[HIGH_GRADE]) == 7
    for stage, methods in ours.items():
        for method, scores in methods.items():
            assert np.array_equal(scores[0, held], theirs[stage][method][0, held])
    assert not np.array_equal(*(one[SIGNIFICANT][sesmik_name()] for one in (ours, theirs)))


def test_shuffled_labels_give_chance_and_a_model_that_reports_nothing(findings):
    order = np.random.default_rng(0).permutation(len(findings.matrix))
    model = train_model(replace(findings, labels={s: y[order] for s, y in findings.labels.items()}), 2, 30)
    assert model.validation[SIGNIFICANT]["diffusion+t2w"]["auc"] == pytest.approx(0.5, abs=0.1)
    assert np.isnan(model.supported_probability(SIGNIFICANT, findings.matrix)).all()
    assert HIGH_GRADE not in model.stages


def test_training_on_the_real_findings_gives_the_shipped_model_again(data, findings, tmp_path):
    train(data / "findings", tmp_path)
    model, shipped = load_model(tmp_path / "grade"), load_model(SHIPPED / "grade")
    for stage, figures in shipped.validation.items():
        tolerance = 0.01 if stage == SIGNIFICANT else 0.05
        assert model.validation[stage]["diffusion+t2w"] == pytest.approx(
            figures["diffusion+t2w"], abs=tolerance
        )
    ours, theirs = (one.stages[SIGNIFICANT].probability(findings.matrix) for one in (model, shipped))
    assert ours == pytest.approx(theirs, abs=0.05)


def test_each_run_has_its_auc_and_its_accuracy_at_the_common_operating_point():
    labels, patients = np.array([0, 0, 1, 1, 0, 1, -1]), np.array([0, 0, 0, 0, 1, 1, 2])
    found = per_run(labels, np.array([[0.1, 0.2, 0.7, 0.9, 0.8, 0.6, np.nan]]), patients)
    assert found["auc"] == pytest.approx([1, 0, np.nan], nan_ok=True)
    assert found["accuracy"] == pytest.approx([1, 0.5, np.nan], nan_ok=True)


def test_the_signed_rank_test_is_exact_and_two_sided_and_skips_ties():
    ours = np.array([1, 2, 3, 4, 5, 6, 0, np.nan])
    assert signed_rank_p(ours, np.zeros(8)) == pytest.approx(2 / 2**6)
    assert signed_rank_p(ours, ours) == 1
