"""The shipped model and its recipe on the real cohort. Its card quotes these figures."""

import numpy as np
import pytest

from prostate_cad.app.models import model_folder
from prostate_cad.app.research.classifier.anatomy import fit_zone_spline
from prostate_cad.app.research.classifier.inputs import USUAL_PARAMETERS, read_examples
from prostate_cad.app.research.classifier.recipes import shipped_recipe
from prostate_cad.app.research.classifier.training import Trainer
from prostate_cad.app.research.classifier.validation import ALL, GAPS, gaps, parameter_sets, validate
from prostate_cad.app.research.cohort import read_cohort
from prostate_cad.operators.classify.model import read_model

MODEL = read_model(model_folder("classifier"))


def test_the_recipe_meets_its_targets_and_gives_the_shipped_model(data):
    with read_examples(read_cohort(data / "cohort"), USUAL_PARAMETERS, MODEL.zone) as examples:
        trainer = Trainer(shipped_recipe(USUAL_PARAMETERS), examples, MODEL.zone)
        seen, rebuilt = validate(trainer, (gaps, parameter_sets)), trainer.train().model
    area = seen.voxels[ALL].auc.value
    assert area >= 0.97
    assert seen.voxels[ALL].s90.value >= 0.91
    assert seen.patients.auroc().value >= 0.80
    assert min(seen.voxels[key].auc.value for key in (GAPS, "adc + highb")) >= area - 0.01

    whole = {one.name[-4:]: one for one in seen.patients.outcomes if one.whole}
    assert np.mean([one.counts()[2] for one in whole.values() if not one.has_cancer]) <= 1
    assert [whole[name].counts()[:2] for name in ("0000", "0015")] == [(1, 1), (1, 1)]
    _, predicted, true = seen.patients.bands.sum(axis=1)
    assert predicted == pytest.approx(true, rel=0.15)
    assert np.median(seen.agreement, axis=0)[0] > 0.99
    assert np.median(np.abs(seen.agreement), axis=0)[1] < 0.03
    assert (np.mean(seen.zones, axis=0) > [0.95, 0.75, 0.85]).all()

    assert rebuilt.threshold == MODEL.threshold
    np.testing.assert_allclose(rebuilt.lesion_score.coefficients, MODEL.lesion_score.coefficients, atol=0.02)
    np.testing.assert_allclose(
        rebuilt.posterior.benign.coefficients, MODEL.posterior.benign.coefficients, atol=1e-3
    )


@pytest.mark.acceptance
def test_the_atlas_gives_the_shipped_zone_spline(data):
    zone = fit_zone_spline(read_cohort(data / "atlas"))
    assert zone.terms == MODEL.zone.terms
    np.testing.assert_allclose(zone.coefficients, MODEL.zone.coefficients, atol=1e-3)
