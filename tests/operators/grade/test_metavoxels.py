import numpy as np
import pytest

from prostate_cad.app.research.phantom import Phantom
from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.grade.metavoxels import Metavoxels, plain_grid
from support.spectroscopy import oblique_grid


@pytest.fixture(scope="module")
def gland():
    phantom = Phantom(t2w_pixels=128, field_of_view_mm=100)
    grid = phantom.grid(128, slice_mm=1.5)
    return Volume(Pelvis(phantom, grid).gland, grid)


def position(gland, axis):
    places = gland.grid.to_lps_mm(np.moveaxis(np.indices(gland.grid.shape), 0, -1))
    return gland.with_array(places[..., axis].astype("f4"))


def test_pooling_over_an_oblique_grid_gives_each_voxels_own_place(gland):
    grid = oblique_grid()
    motion = np.eye(4)
    motion[:3, 3] = -grid.to_lps_mm([1, 1.5, 2])
    cells = Metavoxels(grid.moved(motion), gland)
    centres = cells.grid.to_lps_mm(np.transpose(np.unravel_index(cells.voxels, grid.shape)))
    inner = np.linalg.norm(centres, axis=1) < 13
    assert inner.sum() > 20
    for axis in range(3):
        assert cells.means(position(gland, axis))[inner] == pytest.approx(centres[inner, axis], abs=0.5)


def test_a_plain_grid_covers_the_gland(gland):
    cells = Metavoxels(plain_grid(gland, np.full(3, 7.0)), gland)
    assert 0.9 < cells.overlap_ml(gland).sum() / gland.volume_ml <= 1.01


def test_maps_are_pooled_in_their_units_or_against_the_gland_and_unmeasured_tissue_has_none(gland):
    cells = Metavoxels(plain_grid(gland, np.full(3, 7.0)), gland)
    x_mm = position(gland, 0)
    measured = gland.with_array(np.where(x_mm.array > 0, np.float32(900), np.nan))
    features = cells.features({"adc": measured, "ktrans": measured})
    left, right = cells.means(x_mm) > 4, cells.means(x_mm) < -4
    assert features["diffusion.adc_mean"][left] == pytest.approx(900)
    assert features["dce.ktrans_mean"][left] == pytest.approx(np.log(2))
    assert np.isnan(features["diffusion.adc_mean"][right]).all()
