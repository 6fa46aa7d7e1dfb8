import numpy as np
import pytest

from prostate_cad.app.research.classifier.fields import Setting, drawn_shapes, simulated_slices
from prostate_cad.app.research.classifier.fitting import choose_structures, fit_posterior
from prostate_cad.app.research.classifier.full_bayes import fully_bayesian
from prostate_cad.app.research.classifier.simulation import RECIPES
from prostate_cad.app.research.classifier.statistics import patient_statistics
from prostate_cad.operators.classify.features import feature_values


@pytest.mark.parametrize("name", ["Mregion", "Mcoord"])
def test_the_closed_form_is_the_monte_carlo_posterior(name):
    rng, recipe = np.random.default_rng(1), RECIPES[name]
    training, test = (simulated_slices(count, Setting(1, 0.8, 12), drawn_shapes(), rng) for count in (2, 1))
    statistics = patient_statistics(recipe, training)
    posterior = fit_posterior(recipe, statistics, choose_structures(recipe, statistics)[-1])
    voxels = test.voxels.subset(np.arange(test.zones.size) % 10 == 0)
    values = feature_values(recipe.features, voxels)
    values[1:, ::5] = np.nan
    closed = posterior.probability(values, voxels.location)
    drawn = fully_bayesian(recipe, posterior, statistics, values, voxels.location, draws=400)
    assert np.ptp(closed) > 0.5
    assert 0 < np.abs(drawn - closed).max() < 0.015
