import numpy as np
from sklearn.linear_model import LogisticRegression

from prostate_cad.app.research.classifier.logistic import cell_counts, choose_logistic, newton
from prostate_cad.operators.classify.splines import logistic


def test_newton_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x = np.vstack([np.ones(500), rng.normal(size=(2, 500))])
    y = rng.random(500) < logistic(np.array([-1, 2, 0.5]) @ x)
    peer = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-9).fit(x.T, y)
    np.testing.assert_allclose(newton(x, np.array([~y, y], float))[0], peer.coef_[0], atol=1e-4)


def test_separable_classes_give_a_finite_fit():
    x, counts = np.array([[1.0, 1], [-1, 1]]), np.array([[50.0, 0], [0, 50]])
    np.testing.assert_allclose(logistic(newton(x, counts)[0] @ x), [0, 1], atol=1e-4)


def test_selection_recovers_a_planted_risk_from_counts():
    rng, names = np.random.default_rng(0), ("side", "b")
    place = {"side": rng.random(100_000), "b": rng.uniform(-1, 1, 100_000)}
    risk = logistic(-2 - place["b"] + 4 * np.maximum(place["b"], 0))
    spline = choose_logistic(names, cell_counts(names, place, rng.random(100_000) < risk, risk > 0), 8)
    assert spline.terms == ((), (("b", None),), (("b", 0.0),))
    np.testing.assert_allclose(spline.probability(place), risk, atol=0.015)
