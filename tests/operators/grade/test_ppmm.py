import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.app.research.metrics import auc
from prostate_cad.operators.grade.ppmm import UNKNOWN, count_pairs, with_neighbours

AGREEING = np.array([[0.9, 0.1], [0.2, 0.8]])


def test_pairs_are_counted_between_labelled_neighbours():
    row = np.array([[[0, 0, 0, 1, 1, UNKNOWN, 1]]])
    assert count_pairs([row]) == pytest.approx(np.array([[5 / 7, 2 / 7], [2 / 5, 3 / 5]]))


@given(st.integers(0, 1000))
def test_each_probability_is_the_conditional_given_its_neighbours_final_labels(seed):
    random = np.random.default_rng(seed)
    own = np.where(random.random((3, 4, 4)) < 0.2, np.nan, random.uniform(0.01, 0.99, (3, 4, 4)))
    found = with_neighbours(own, AGREEING)
    assert np.array_equal(np.isnan(found), np.isnan(own))
    present = np.argwhere(np.isfinite(own))
    for place in present:
        weights = np.array([1 - own[*place], own[*place]])
        for neighbour in present[np.abs(present - place).sum(axis=1) == 1]:
            weights *= AGREEING[:, int(found[*neighbour] > 0.5)]
        assert found[*place] == pytest.approx(weights[1] / weights.sum())


def test_it_cleans_a_noisy_map_of_a_solid_lesion():
    truth = np.zeros((6, 10, 10), int)
    truth[1:5, 2:8, 2:8] = 1
    noisy = 1 / (1 + np.exp(1 - 2 * truth - np.random.default_rng(0).normal(0, 1.4, truth.shape)))
    cleaned = with_neighbours(noisy, count_pairs([truth]))
    assert auc(truth.ravel(), cleaned.ravel()) > auc(truth.ravel(), noisy.ravel()) + 0.08
