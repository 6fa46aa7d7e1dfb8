import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.operators.classify.smoothing import smooth


@given(st.integers(0, 1000), st.tuples(*[st.floats(0.8, 4)] * 3))
def test_it_is_equation_21_summed_voxel_by_voxel(seed, sigmas):
    rng = np.random.default_rng(seed)
    mask = rng.random((3, 6, 7)) < 0.7
    values, places = rng.random(mask.sum()), np.argwhere(mask) / sigmas
    weights = np.exp(-np.square(places[:, None] - places).sum(axis=-1) / 2) - np.eye(len(places))
    np.testing.assert_allclose(smooth(values, mask, sigmas)[mask], weights @ values / weights.sum(axis=1))


def test_a_voxel_with_no_neighbour_keeps_its_value():
    mask = np.zeros((2, 40, 40), bool)
    mask[0, 0, 0] = mask[0, 39, 39] = mask[1, 0, 0] = True
    np.testing.assert_allclose(smooth(np.array([0.1, 0.5, 0.9]), mask, (0, 1, 1))[mask], [0.1, 0.5, 0.9])
