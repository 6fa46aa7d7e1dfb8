import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation

from prostate_cad.operators.domain.contours import contours
from prostate_cad.operators.domain.volume import Grid, Volume
from support.measured import filled

AFFINE = np.eye(4)
AFFINE[:3] = np.column_stack([Rotation.from_rotvec([0.3, -0.2, 2]).as_matrix() * [3, 0.5, 0.7], [5, -80, 9]])


@given(arrays(bool, (3, 7, 9)))
def test_filling_the_contours_gives_the_mask_again_with_its_holes_and_islands(array):
    mask = Volume(array, Grid(array.shape, AFFINE))
    polygons = [polygon for of_slice in contours(mask).values() for polygon in of_slice]
    assert np.array_equal(filled(polygons, mask.grid), array)


def test_a_straight_edge_has_no_corners_along_it():
    mask = Volume(np.ones((1, 40, 30), bool), Grid((1, 40, 30), AFFINE))
    assert [len(polygon) for polygon in contours(mask)[0]] == [8]
