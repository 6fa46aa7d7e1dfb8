import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from prostate_cad.app.research.gland.measure import left_out_dice, split
from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.volume import Grid, Volume, dice
from prostate_cad.operators.domain.volume_files import read_mask, read_volume
from prostate_cad.operators.gland.outline import outline_gland
from prostate_cad.operators.gland.plausibility import check_outline

MODEL = SHIPPED / "gland"


@pytest.fixture(scope="module")
def patient(data):
    """The T2w and gland of a patient who was left out of training, with the full field of view."""
    folder = data / "gland" / "ProstateX-0029"
    assert folder in split(data / "gland")[1]
    return read_volume(folder / "t2w.nii.gz"), read_mask(folder / "gland.nii.gz")


def test_dice_on_patients_left_out(data):
    scores = list(left_out_dice(data / "gland", MODEL).values())
    assert len(scores) == 14
    assert np.mean(scores) >= 0.90
    assert min(scores) >= 0.80


def test_the_network_is_small():
    assert (MODEL / "network.onnx").stat().st_size < 10e6


def test_storage_order_and_scale_do_not_change_the_outline(patient):
    t2w, _ = patient
    stored = t2w.cropped(np.s_[::-1, ::-1, :])
    stored = Volume(
        stored.array.swapaxes(1, 2) * 16, Grid(stored.grid.shape, stored.grid.affine[:, [0, 2, 1, 3]])
    )
    again = outline_gland(stored, MODEL).gland.resampled(t2w.grid)
    assert dice(again.array, outline_gland(t2w, MODEL).gland.array) > 0.999


def small_view(t2w, gland):
    return t2w.cropped(gland.bounding_box(20))


def oblique(t2w, gland):
    centre = gland.grid.to_lps_mm(np.argwhere(gland.array).mean(axis=0))
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_euler("xz", [15, 10], degrees=True).as_matrix()
    motion[:3, 3] = centre - motion[:3, :3] @ centre
    return t2w.resampled(t2w.grid.moved(motion))


def endorectal_coil(t2w, gland):
    coil = gland.grid.to_lps_mm(np.argwhere(gland.array).mean(axis=0)) + np.array([0, 40, 0])
    away_mm = np.linalg.norm(
        t2w.grid.to_lps_mm(np.moveaxis(np.indices(t2w.grid.shape), 0, -1)) - coil, axis=-1
    )
    return t2w.with_array(t2w.array * (1 + 8 * np.exp(-away_mm / 20)))


def coarse_oblong_pixels(t2w, _):
    return t2w.resampled(t2w.grid.respaced([4.5, 1.4, 0.7]))


@pytest.mark.parametrize("scanned", [small_view, oblique, endorectal_coil, coarse_oblong_pixels])
def test_another_way_of_scanning_gives_the_same_gland(patient, scanned):
    outline = outline_gland(scanned(*patient), MODEL)
    check_outline(outline)
    assert dice(outline.gland.array, patient[1].resampled(outline.gland.grid).array) > 0.88


@pytest.mark.parametrize("kind", ["blank", "noise", "hip", "in metres", "in microns"])
def test_an_image_with_no_prostate_is_refused(patient, kind):
    t2w, _ = patient
    images = {
        "blank": t2w.with_array(np.zeros_like(t2w.array)),
        "noise": t2w.with_array(np.random.default_rng(0).random(t2w.grid.shape)),
        "hip": t2w.cropped(np.s_[:, :, : t2w.grid.shape[2] // 4]),
        "in metres": t2w.moved(np.diag([1e-3, 1e-3, 1e-3, 1])),
        "in microns": t2w.moved(np.diag([1e3, 1e3, 1e3, 1])),
    }
    with pytest.raises(DataError):
        check_outline(outline_gland(images[kind], MODEL))
