import shutil

import numpy as np
import pytest

from prostate_cad.app.research.classifier.card import train_classifier
from prostate_cad.app.research.classifier.inputs import read_examples, zone_spline
from prostate_cad.app.research.classifier.prediction import predict_cohort
from prostate_cad.app.research.classifier.recipes import shipped_recipe
from prostate_cad.app.research.classifier.training import Trainer
from prostate_cad.app.research.cohort import read_cohort
from prostate_cad.app.research.model_files import MARK
from prostate_cad.operators.classify.model import read_model
from prostate_cad.operators.domain.errors import DataError, UsageError
from prostate_cad.operators.domain.volume_files import read_volume
from support.cohorts import ball, images, write_case, write_cohort

PARAMETERS = ["adc", "highb", "ktrans"]
FAR = np.eye(4)
FAR[:3, 3] = 200


def train(cohort, output, family="Mgland", parameters=None, flat=False, atlas=None):
    return train_classifier(cohort, output, family=family, parameters=parameters, flat=flat, atlas=atlas)


@pytest.mark.parametrize(
    ("family", "flat"),
    [("Mgland", False), ("Mbase", False), ("Mregion", True), ("Mcoord", False), ("Msmooth", True)],
)
def test_each_family_finds_a_new_patients_cancer(tmp_path, family, flat):
    train(write_cohort(tmp_path / "cohort", 2, 1), tmp_path / "model", family, flat=flat)
    new = images(50, (10, 5, 0))
    write_case(tmp_path / "new" / "case", new)
    predict_cohort(tmp_path / "new", tmp_path / "out", read_model(tmp_path / "model" / "classifier"))
    probability = read_volume(tmp_path / "out" / "case" / "probability.nii.gz").array
    assert probability[new["lesion"].array].mean() > 0.5
    assert probability[new["gland"].array & ~new["lesion"].array].mean() < 0.03


def left_out_models(cohort):
    zone = zone_spline(None)
    with read_examples(read_cohort(cohort), PARAMETERS, zone) as examples:
        trainer = Trainer(shipped_recipe(PARAMETERS), examples, zone)
        return {one.name: model.model_dump(exclude={"typical"}) for one, model, _ in trainer.leave_one_out()}


def numbers(tree):
    if isinstance(tree, dict):
        tree = list(tree.values())
    if isinstance(tree, list | tuple):
        return [number for branch in tree for number in numbers(branch)]
    return [tree] if isinstance(tree, float) else []


def test_a_patients_labels_do_not_reach_the_model_that_scores_it(tmp_path):
    before = left_out_models(write_cohort(tmp_path, 3, 1))
    lesion = images(0)["lesion"].with_array(ball((-10, -5, 0)))
    write_case(tmp_path / "cancer0", {"lesion": lesion})
    after = left_out_models(tmp_path)
    assert numbers(after["cancer0"]) == pytest.approx(numbers(before["cancer0"]), abs=1e-6)
    assert numbers(after["cancer1"]) != pytest.approx(numbers(before["cancer1"]), abs=1e-3)


def test_retraining_keeps_the_top_of_the_card_and_fits_zones_to_an_atlas(tmp_path):
    cohort, card = write_cohort(tmp_path / "cohort", 1, 0), tmp_path / "model" / "classifier" / "README.md"
    train(cohort, tmp_path / "model")
    card.write_text("Our notes.\n" + card.read_text())
    train(cohort, tmp_path / "model", parameters="ADC, ktrans", atlas=cohort)
    assert (card.read_text().startswith("Our notes."), card.read_text().count(MARK)) == (True, 1)
    model = read_model(card.parent)
    assert model.parameters == ("adc", "ktrans")
    assert model.zone.terms != zone_spline(None).terms


def blank(volume):
    return volume.with_array(np.zeros_like(volume.array))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda v: {"lesion": blank(v["lesion"])}, "cancer0 have one class only: none has measured cancer"),
        (lambda v: {"lesion": v["gland"]}, "cancer0 have one class only: none has measured benign"),
        (lambda v: {"gland": blank(v["gland"])}, "Case cancer0: its gland mask is empty"),
        (lambda v: {"highb": v["adc"]}, "cancer0, the covariance of adc, highb, ktrans is singular"),
        (lambda v: {"adc": v["gland"]}, "Case cancer0: The adc map has one value"),
        (
            lambda v: {"adc": v["adc"].moved(FAR)},
            "Case cancer0: its adc image and its gland mask lie in different",
        ),
        (lambda v: {"lesion": v["lesion"].moved(FAR)}, "Case cancer0: its lesion mask lies outside"),
    ],
)
def test_a_bad_cohort_is_refused_with_the_case_and_the_cause(tmp_path, change, message):
    volumes = images(0, (10, 5, 0))
    write_case(tmp_path / "cohort" / "cancer0", volumes | change(volumes))
    with pytest.raises(DataError, match=message):
        train(tmp_path / "cohort", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_missing_inputs_are_named(tmp_path):
    cohort = write_cohort(tmp_path / "cohort", 1, 0)
    with pytest.raises(UsageError, match="not 'adc,ktrns'"):
        train(cohort, tmp_path, parameters="adc,ktrns")
    with pytest.raises(DataError, match="No case has a map of kep"):
        train(cohort, tmp_path, parameters="adc,kep")
    (cohort / "cancer0" / "zones.mha").unlink()
    with pytest.raises(DataError, match="Mregion needs zones"):
        train(cohort, tmp_path, "Mregion")
    shutil.move(cohort / "cancer0" / "lesion.mha", tmp_path)
    with pytest.raises(DataError, match="Case cancer0: it has no lesion image"):
        train(cohort, tmp_path)
