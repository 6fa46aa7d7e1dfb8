import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import multivariate_t

from prostate_cad.operators.classify.student import StudentT

T = StudentT(
    terms=((), (("b", 0.2),)),
    coefficients=[[1, 2, 3], [0.5, -1, 0]],
    leverage=[[0.2, 0.05], [0.05, 0.4]],
    scale=[[1, 0.3, -0.2], [0.3, 2, 0.5], [-0.2, 0.5, 1.5]],
    degrees=6,
)
X = np.array([1, 0.5])  # The terms at b = 0.7.


def density(*values):
    return np.exp(T.log_density(np.array(values)[:, None], {"b": np.array([0.7])}))[0]


def test_the_density_is_scipys_multivariate_t():
    expected = multivariate_t(X @ T.coefficients, T.scale * (1 + X @ T.leverage @ X), 6).pdf([0.3, 2.5, 4])
    assert density(0.3, 2.5, 4) == pytest.approx(expected)


def test_a_missing_value_is_integrated_out():
    assert density(0.3, np.nan, 4) == pytest.approx(quad(lambda y: density(0.3, y, 4), -np.inf, np.inf)[0])
    assert density(np.nan, np.nan, 4) == pytest.approx(
        quad(lambda y: density(y, np.nan, 4), -np.inf, np.inf)[0]
    )
    assert density(np.nan, np.nan, np.nan) == 1


def test_voxels_with_different_gaps_do_not_affect_each_other():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((3, 40)) < 0.4, np.nan, rng.normal(size=(3, 40)))
    together = np.exp(T.log_density(values, {"b": np.full(40, 0.7)}))
    np.testing.assert_allclose(together, [density(*column) for column in values.T])
