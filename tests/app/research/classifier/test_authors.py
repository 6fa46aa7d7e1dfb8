"""Against the output of Jin et al.'s own R functions, within the differences that the data's README lists."""

import numpy as np
import pytest

from prostate_cad.app.research.classifier.logistic import newton
from prostate_cad.app.research.classifier.moments import choose_terms, moments, predictive
from prostate_cad.app.research.classifier.stepwise import candidates
from prostate_cad.operators.classify.posterior import Region
from prostate_cad.operators.classify.smoothing import smooth
from prostate_cad.operators.classify.splines import Logistic, design, logit

FEATURES = ("adc", "log_ktrans", "log_kep", "log_augc")
ONE, SIDE, B, HINGE = (), (("side", None),), (("b", None),), (("b", 0.03333),)


@pytest.fixture(scope="module")
def tables(data):
    names = ("train", "test", "expected")
    return [np.genfromtxt(data / "authors_r" / f"{name}.csv", delimiter=",", names=True) for name in names]


def values(rows):
    return np.array([rows[name] for name in FEATURES])


def place(rows):
    return {"a": rows["a"], "side": np.abs(rows["a"]), "b": rows["b"]}


def density(rows, terms):
    return predictive(
        terms, range(len(terms)), moments(design(terms, place(rows)), values(rows)), len(FEATURES)
    )


def probability(train, test, benign=(ONE,), cancer=(ONE,), risk=None):
    ill = train["cancer"] == 1
    risk = risk or Logistic(terms=(ONE,), coefficients=[logit(ill.mean())])
    region = Region(benign=density(train[~ill], benign), cancer=density(train[ill], cancer), risk=risk)
    return region.probability(values(test), place(test))


def test_mbase(tables):
    train, test, expected = tables
    np.testing.assert_allclose(probability(train, test), expected["mbase"], atol=7e-4, rtol=0)


@pytest.mark.parametrize(("zone", "column"), [(1, "given_pz"), (0, "given_cg")])
def test_mregion(tables, zone, column):
    train, test, expected = tables
    np.testing.assert_allclose(
        probability(train[train["pz"] == zone], test), expected[column], atol=2.3e-3, rtol=0
    )


def test_the_risk_and_mcoord(tables):
    train, test, expected = tables
    terms, counts = (ONE, SIDE, B), np.array([1 - train["cancer"], train["cancer"]])
    risk = Logistic(terms=terms, coefficients=newton(design(terms, place(train)), counts)[0])
    np.testing.assert_allclose(risk.probability(place(test)), expected["risk"], atol=1e-7, rtol=0)
    found = probability(train, test, (ONE, B, HINGE), (ONE, B), risk)
    np.testing.assert_allclose(found, expected["mcoord"], atol=5e-5, rtol=0)


def test_msmooth(tables):
    _, test, expected = tables
    (b, rows), (a, columns) = (np.unique(test[name], return_inverse=True) for name in "ba")
    mask = np.zeros((1, len(b), len(a)), bool)
    mask[0, rows, columns] = True
    image = np.zeros(mask.shape)
    image[0, rows, columns] = expected["mcoord"]
    found = smooth(image[mask], mask, (0, 0.1 / np.diff(b).mean(), 0.1 / np.diff(a).mean()))
    # The table's coordinates are rounded to five decimals, so they are not quite a lattice.
    np.testing.assert_allclose(found[0, rows, columns], expected["msmooth"], atol=1e-5, rtol=0)


def test_selection_finds_that_the_means_vary_from_front_to_back_only(tables):
    rows, terms = tables[0][tables[0]["cancer"] == 0], candidates(("a", "b"))
    sums = moments(design(terms, place(rows)), values(rows))
    chosen = choose_terms(terms, sums, len(FEATURES), 3, penalised=True)[-1]
    assert [terms[index] for index in chosen] == [ONE, B, (("b", 0.0),)]
