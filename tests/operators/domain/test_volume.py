import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.domain.volume_files import read_volume, write_volume

SLOPE = np.array([1.0, -2.0, 0.5])


@st.composite
def grids(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    affine = np.eye(4)
    affine[:3, :3] = (
        Rotation.random(rng=random).as_matrix() * random.uniform(0.5, 3, 3) * random.choice([-1, 1], 3)
    )
    affine[:3, 3] = random.uniform(-100, 100, 3)
    return Grid(tuple(random.integers(4, 9, 3).tolist()), affine)


def ramp(grid):
    """Each voxel's value follows from its place in the patient."""
    return Volume(grid.to_lps_mm(np.moveaxis(np.indices(grid.shape), 0, -1)) @ SLOPE, grid)


@given(grids())
def test_reordering_and_cropping_leave_each_voxel_in_its_place(grid):
    upright = ramp(grid).upright()
    for volume in (upright, upright.cropped(np.s_[1:3, ::2, ::-1]), Volume.from_sitk(upright.to_sitk())):
        np.testing.assert_allclose(volume.array, ramp(volume.grid).array, atol=1e-6)
    assert (np.diag(upright.grid.axes[::-1]) > 0).all()


@given(grids())
def test_resampling_interpolates_in_patient_space(grid):
    finer = grid.cropped(np.s_[1:-1, 1:-1, 1:-1]).respaced([0.4, 0.4, 0.4])
    np.testing.assert_allclose(ramp(grid).resampled(finer).array, ramp(finer).array, atol=1e-4)


def test_outside_the_field_of_view_a_measurement_is_missing_and_a_mask_empty():
    grid = Grid((2, 2, 4), np.eye(4))
    shifted = grid.remapped(grid.shape, [0, 0, 2.25], [1, 1, 1])
    values = Volume(np.tile([1.0, 2.0, 3.0, np.nan], (2, 2, 1)), grid)
    np.testing.assert_array_equal(values.resampled(shifted).array[0, 0], [3, np.nan, np.nan, np.nan])
    assert Volume(np.ones(grid.shape, bool), grid).resampled(shifted).array[0, 0].tolist() == [1, 1, 0, 0]


@given(grid=grids())
def test_nibabel_places_a_written_volume_where_we_do(tmp_path_factory, grid):
    path = tmp_path_factory.mktemp("volume") / "ramp.nii.gz"
    write_volume(ramp(grid), path)
    image = nibabel.load(path)
    lps_mm = nibabel.affines.apply_affine(image.affine, [3, 2, 1]) * [-1, -1, 1]
    assert image.get_fdata()[3, 2, 1] == pytest.approx(lps_mm @ SLOPE, abs=1e-3)
    assert read_volume(path).grid.matches(grid)


@pytest.mark.parametrize("name", ["cut.nii", "cut.nii.gz", "cut.mha", "cut.nrrd"])
def test_a_cut_off_file_is_refused(tmp_path, name):
    path = tmp_path / name
    write_volume(Volume(np.random.default_rng(0).random((20, 40, 40)), Grid((20, 40, 40), np.eye(4))), path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(DataError, match=name):
        read_volume(path)


def test_a_time_series_is_refused_but_a_fourth_axis_of_one_is_read(tmp_path):
    for phases in (1, 3):
        nibabel.save(nibabel.Nifti1Image(np.ones((6, 5, 4, phases)), np.eye(4)), tmp_path / f"{phases}.nii")
    assert read_volume(tmp_path / "1.nii").grid.shape == (4, 5, 6)
    with pytest.raises(DataError, match="not a 3-D image"):
        read_volume(tmp_path / "3.nii")


@pytest.mark.parametrize("name", ["map.nii.gz", "map.mha", "map.nrrd"])
def test_a_missing_value_stays_missing(tmp_path, name):
    values = np.array([[[1, np.nan], [2, 3]]] * 2)
    write_volume(Volume(values, Grid(values.shape, np.eye(4))), tmp_path / name)
    np.testing.assert_array_equal(read_volume(tmp_path / name).array, values)
