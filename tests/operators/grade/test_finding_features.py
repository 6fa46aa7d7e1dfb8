import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from prostate_cad.app.research.phantom import Phantom
from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.grade.finding_features import finding_features
from prostate_cad.operators.grade.model import SIGNIFICANT, as_matrix, load_model
from prostate_cad.operators.grade.pooling import ranks
from support.spectroscopy import scan_and_amounts

LESION, HEALTHY = (13.2, 9.2, 0.2), (-13.2, 9.2, 0.2)


def scanned(map_pixels=80):
    """As sharp at each pixel size as a scanner's images are."""
    phantom, random = Phantom(), np.random.default_rng(0)
    fine, coarse = (Pelvis(phantom, phantom.grid(pixels)) for pixels in (320, map_pixels))
    adc = coarse.textured("adc", 0.5)
    clean = {
        "t2w": Volume(fine.textured("t2w"), fine.grid),
        "adc": Volume(adc, coarse.grid),
        "highb": Volume(coarse.textured("b0") * np.exp(-1400e-6 * adc), coarse.grid),
        "ktrans": Volume(coarse.of("ktrans_per_min") * 100, coarse.grid),
    }
    for name, image in clean.items():
        blur = (0, *((0.3 if name == "t2w" else 1.2) / image.grid.spacing_mm[1:]))
        noisy = ndimage.gaussian_filter(image.array, blur) + random.normal(0, 1, image.grid.shape)
        clean[name] = image.with_array(noisy.round().astype("f4"))
    return clean


@pytest.fixture(scope="module")
def images():
    return scanned()


def score(images, point=LESION):
    model = load_model(SHIPPED / "grade")
    matrix = as_matrix(finding_features(images, point, "peripheral"), model.columns, 1)
    return model.supported_probability(SIGNIFICANT, matrix)[0]


def channels(features):
    return {name.split(".")[0] for name in features}


def equalised(volume):
    return volume.with_array((1000 * ranks(volume.array, volume.array)).astype("f4"))


def cropped(volume, half_mm):
    near = np.zeros(volume.grid.shape, bool)
    near[*volume.grid.to_index(LESION).round().astype(int)] = True
    return volume.cropped(volume.with_array(near).bounding_box(half_mm))


def test_the_shipped_model_prefers_the_lesion_to_the_other_side(images):
    assert score(images) > 0.3 > 0.15 > score(images, HEALTHY)


@pytest.mark.parametrize("change", [equalised, lambda v: cropped(v, 32), lambda v: equalised(cropped(v, 40))])
def test_equalising_or_cropping_the_field_of_view_changes_nothing(images, change):
    changed = {name: change(volume) for name, volume in images.items()}
    assert finding_features(changed, LESION) == finding_features(images, LESION)
    assert score(changed) == score(images)


@given(st.permutations(range(3)), st.tuples(*[st.sampled_from((1, -1))] * 3))
def test_the_order_of_storage_changes_nothing(images, order, steps):
    def restored(volume):
        array = volume.array.transpose(order)
        turned = Volume(array, Grid(array.shape, volume.grid.affine[:, [*order, 3]]))
        return turned.cropped(tuple(slice(None, None, step) for step in steps))

    changed = {name: restored(volume) for name, volume in images.items()}
    assert finding_features(changed, LESION) == finding_features(images, LESION)


@pytest.mark.parametrize("map_pixels", [64, 128])
def test_another_pixel_size_gives_much_the_same_score(images, map_pixels):
    assert score(scanned(map_pixels)) == pytest.approx(score(images), abs=0.1)


def test_a_channel_that_does_not_show_the_point_is_left_out(images):
    assert channels(finding_features(images, LESION)) == {"t2w", "diffusion", "dce"}
    lost = images["adc"].array.copy()
    lost[round(images["adc"].grid.to_index(LESION)[0])] = np.nan
    for adc in (lost, np.zeros_like(lost)):
        damaged = images | {"adc": images["adc"].with_array(adc)}
        assert channels(finding_features(damaged, LESION)) == {"t2w", "dce"}
        assert np.isnan(score(damaged))
    assert finding_features(images, (13, 9, 200)) == {}


def test_the_spectrum_is_that_of_the_voxel_at_the_point():
    scan, amounts = scan_and_amounts()
    found = finding_features({}, scan.grid.to_lps_mm([2.3, 0.8, 3.1]), spectroscopy=[scan])
    assert found["mrs.citrate"] == pytest.approx(amounts[2, 1, 3, 2] / amounts[2, 1, 3].sum(), abs=0.05)
    assert finding_features({}, scan.grid.to_lps_mm([2.6, 1, 3]), spectroscopy=[scan]) == {}
