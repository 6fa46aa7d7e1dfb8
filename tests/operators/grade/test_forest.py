from dataclasses import replace

import numpy as np
import pytest

from prostate_cad.app.research.sesmik.hierarchy import as_arrays, grow_forest


@pytest.fixture(scope="module")
def grown():
    random = np.random.default_rng(0)
    samples = random.normal(size=(400, 5))
    return grow_forest(samples, (samples[:, 0] * samples[:, 1] + random.normal(0, 0.3, 400) > 0) * 1, 20)


def test_the_arrays_predict_what_scikit_learn_does(grown):
    samples = np.random.default_rng(1).normal(size=(5000, 5))
    samples[0] = grown.estimators_[0].tree_.threshold[0]
    assert as_arrays(grown).probability(samples) == pytest.approx(
        grown.predict_proba(samples)[:, 1], abs=1e-6
    )


def test_nodes_that_form_a_loop_are_refused(grown):
    forest = as_arrays(grown)
    children = forest.children.copy()
    children[1] = 0
    with pytest.raises(ValueError, match="trees"):
        replace(forest, children=children)
