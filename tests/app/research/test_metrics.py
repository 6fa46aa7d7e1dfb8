import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve

from prostate_cad.app.research.metrics import auc, bootstrap, sensitivity


@given(st.integers(0, 1000), st.integers(2, 200))
def test_auc_and_s90_are_scikit_learns_with_ties_too(seed, levels):
    rng = np.random.default_rng(seed)
    labels = np.arange(150) < 47
    scores = rng.integers(levels, size=150) + labels * (levels // 3)
    false, true, _ = roc_curve(labels, scores, drop_intermediate=False)
    assert auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))
    assert sensitivity(labels, scores) == pytest.approx(true[false <= 0.1].max())


def test_one_class_has_no_auc():
    assert np.isnan([auc([1, 1], [0.2, 0.3]), sensitivity([0, 0], [0.2, 0.3])]).all()


def test_the_interval_counts_patients_and_not_rows():
    values = np.random.default_rng(0).normal(size=100)
    low, high = bootstrap(np.mean, np.repeat(values, 20), patients=np.repeat(np.arange(100), 20)).interval
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)


def test_the_p_value_is_paired():
    values = np.random.default_rng(0).normal(size=50)
    one = bootstrap(np.mean, values)
    assert bootstrap(np.mean, values + 0.01).p_value(one) < 0.003
    assert bootstrap(np.mean, values[::-1]).p_value(one) > 0.8
