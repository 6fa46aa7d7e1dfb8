import numpy as np
import pytest
from scipy.optimize import minimize

from prostate_cad.app.research.classifier.moments import SingularError, choose_terms, moments, predictive
from prostate_cad.app.research.classifier.stepwise import candidates
from prostate_cad.operators.classify.splines import design

LINE = ((), (("b", None),))


def fitted(values, b):
    return predictive(LINE, [0, 1], moments(design(LINE, {"b": b}), values), len(values))


def test_with_missing_values_the_fit_is_the_maximum_of_the_likelihood():
    rng = np.random.default_rng(0)
    b = rng.uniform(-1, 1, 300)
    values = [[1, 0], [0.8, 0.6]] @ rng.normal(size=(2, 300)) + [2 * b, 1 - b]
    values[1, values[0] > 0.5] = np.nan  # Not at random, so complete cases alone would be biased.
    known = np.isfinite(values[1])

    def loss(p):
        first, second = values[0] - p[0] - p[1] * b, (values[1] - p[2] - p[3] * b)[known]
        given = second - p[4] * first[known]
        return (first**2 / np.exp(p[5]) + p[5]).sum() + (given**2 / np.exp(p[6]) + p[6]).sum()

    best, t = minimize(loss, np.zeros(7)).x, fitted(values, b)
    np.testing.assert_allclose(t.coefficients.T.ravel(), best[:4], atol=1e-4)
    assert t.scale[0, 1] / t.scale[0, 0] == pytest.approx(best[4], abs=1e-4)
    assert np.linalg.det(t.scale * 299 / 300) == pytest.approx(np.exp(best[5] + best[6]), rel=1e-3)


@pytest.mark.parametrize("second", [lambda y: 3 * y + 1, np.ones_like, lambda y: y * np.nan])
def test_a_copied_constant_or_absent_feature_is_singular(second):
    y, b = np.random.default_rng(0).normal(size=(2, 50))
    with pytest.raises(SingularError):
        fitted(np.array([y, second(y)]), b)


def test_selection_recovers_a_planted_spline_of_two_responses_and_stops():
    rng, terms = np.random.default_rng(0), candidates(("a", "b"))
    a, b = rng.uniform(-1, 1, (2, 5000))
    values = np.array([b + 3 * np.maximum(b - 1 / 3, 0), a + 2 * a * b]) + rng.normal(0, 0.3, (2, 5000))
    chosen = choose_terms(terms, moments(design(terms, {"a": a, "b": b}), values), 2, 12, penalised=True)[-1]
    planted = {(), (("a", None),), (("b", None),), (("b", 0.3333),), (("a", None), ("b", None))}
    assert {terms[index] for index in chosen} == planted
