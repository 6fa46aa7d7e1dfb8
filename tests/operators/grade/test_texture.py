import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mahotas.features import texture as mahotas
from scipy import ndimage, stats

from prostate_cad.operators.grade.pooling import ranks, region_means
from prostate_cad.operators.grade.texture import (
    GREY_LEVELS,
    cooccurrence,
    edges,
    haralick,
    local_moments,
    texture,
)


def smooth_image(seed, shape=(2, 20, 24)):
    image = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), (0, 1, 1))
    return ranks(image, image)


@given(st.integers(0, 1000))
def test_haralick_agrees_with_mahotas_in_each_region(seed):
    levels = (smooth_image(seed) * GREY_LEVELS).astype(np.uint8)
    boxes = [np.s_[0, :, :10], np.s_[0, :, 10:], np.s_[1, 3:17, 2:20]]
    regions = np.zeros(levels.shape, int)
    for number, box in enumerate(boxes, 1):
        regions[box] = number
    counts = cooccurrence(levels, regions, 3)
    ours = np.column_stack(list(haralick(counts).values()))
    for box, matrix, measures in zip(boxes, counts, ours, strict=True):
        theirs = sum(
            mahotas.cooccurence(levels[box].copy(), way, np.zeros((GREY_LEVELS,) * 2, np.int32))
            for way in range(4)
        )
        assert np.array_equal(matrix, theirs)
        expected = mahotas.haralick_features([theirs], use_x_minus_y_variance=True)[0]
        assert measures == pytest.approx(expected, abs=1e-6)


def test_edges_agree_with_the_textbook_kernels():
    image = smooth_image(0)
    found, plane = edges(image), image[1]
    for name, operator in (("prewitt", ndimage.prewitt), ("sobel", ndimage.sobel)):
        assert found[name][1] == pytest.approx(np.hypot(operator(plane, 0), operator(plane, 1)))
    north = np.array([[5, 5, 5], [-3, 0, -3], [-3, -3, -3]])
    north_east = np.array([[-3, 5, 5], [-3, 0, 5], [-3, -3, -3]])
    kernels = [np.rot90(kernel, turns) for kernel in (north, north_east) for turns in range(4)]
    assert found["kirsch"][1] == pytest.approx(np.max([ndimage.correlate(plane, k) for k in kernels], axis=0))


def test_local_moments_are_those_of_the_window():
    image = smooth_image(1)
    window = image[1, 6:11, 8:13].ravel()
    expected = [window.mean(), window.std(), np.cbrt(stats.moment(window, 3))]
    assert [moment[1, 8, 10] for moment in local_moments(image).values()] == pytest.approx(expected)


def test_a_flat_region_has_finite_texture():
    found = texture(np.full((1, 9, 9), 0.5), np.ones((1, 9, 9), int), 1)
    assert np.isfinite(list(found.values())).all()
    assert found["energy"] == 1


def test_a_region_that_is_mostly_unknown_has_no_mean():
    values = np.array([1, 3, np.nan, 5, np.nan, np.nan, 9])
    found = region_means(values, np.array([1, 1, 1, 2, 2, 2, 0]), 3)
    assert found == pytest.approx([2, np.nan, np.nan], nan_ok=True)
