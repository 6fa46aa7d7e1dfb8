from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.inputs import HighB, ReadyMap
from prostate_cad.operators.domain.volume_files import read_volume
from prostate_cad.operators.maps.options import MapsOptions
from prostate_cad.operators.maps.study_maps import make_maps
from support.tissue import ADC, GLAND, GRID, dwi, image, in_gland, inputs
from support.whole_patients import WHOLE, whole_patient

HIGH_B = dwi(1400)[1400]


def made_from(**fields):
    return make_maps(inputs(**fields), GLAND, MapsOptions())


def scanners(values=ADC, declared=False):
    return {"adc": ReadyMap(image(values), declared)}


def assert_true(made):
    np.testing.assert_allclose(in_gland(made.maps["adc"].volume), ADC[GLAND.array], rtol=1e-3)
    np.testing.assert_allclose(in_gland(made.maps["highb"].volume), in_gland(HIGH_B), rtol=1e-3)


@given(st.sampled_from([0, 50, 100]), st.sets(st.sampled_from([500, 800, 1000, 1400, 2000]), min_size=1))
def test_any_b_values_give_the_true_adc_and_high_b(lowest, others):
    assert_true(made_from(dwi=dwi(*others, lowest)))


def test_b_values_on_the_noise_floor_are_not_fitted():
    assert_true(made_from(dwi=dwi(50, 800) | {2000.0: image(np.full(GRID.shape, 300))}))


@pytest.mark.parametrize("b", [800, 1000, 1400, 2000])
def test_the_scanners_image_is_converted_to_b_1400(b):
    assert_true(made_from(dwi={}, ready_maps=scanners(), high_b=HighB(dwi(b)[b], b)))
    assert_true(made_from(dwi=dwi(b), ready_maps=scanners()))


def test_an_image_of_unknown_b_is_left_out():
    made = made_from(dwi={}, ready_maps=scanners(), high_b=HighB(HIGH_B, None))
    assert made.maps.keys() == {"adc"}
    assert "without a high-b image" in made.warnings[0]


@pytest.mark.parametrize("scale", [1, 1e-3, 1e-6, 1e-12])
@pytest.mark.parametrize("declared", [False, True])
def test_the_glands_median_settles_the_unit(scale, declared):
    made = made_from(ready_maps=scanners(ADC * scale, declared))
    assert_true(made)
    assert made.maps["adc"].method == "the scanner's map"
    assert len(made.warnings) == (declared and scale != 1)


@pytest.mark.parametrize("values", [ADC * 0, ADC / 10, ADC * 1.7, np.exp(-ADC / 1000)])
def test_a_wrong_adc_map_gives_way_to_the_fit(values):
    made = made_from(ready_maps=scanners(values))
    assert_true(made)
    assert made.warnings[0].endswith("The analysis uses the ADC fitted from the DWI.")


def test_an_adc_from_another_scan_is_registered_apart_from_the_dwi():
    shifted = ReadyMap(image(ADC).moved(np.eye(4) + np.eye(4, k=3)), False)
    made = made_from(ready_maps={"adc": shifted})
    assert {name: m.acquisition for name, m in made.maps.items()} == {"adc": "diffusion", "highb": "dwi"}
    assert made.anatomy.keys() == {"diffusion", "dwi"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"dwi": {}}, "neither an ADC map nor DWI"),
        ({"dwi": dwi(800)}, "neither an ADC map nor DWI"),
        ({"dwi": dwi(0, 50)}, "too close together"),
        ({"dwi": {50.0: HIGH_B, 800.0: HIGH_B}}, "No value"),
        ({"dwi": {0.0: dwi(0)[0], 800.0: dwi(100)[100]}}, "outside the 500 to 2500"),
        ({"dwi": {}, "ready_maps": scanners(ADC * 10)}, "outside the 500 to 2500"),
    ],
)
def test_no_sound_adc_is_a_failure(fields, cause):
    with pytest.raises(DataError, match=cause):
        made_from(**fields)


def test_a_slice_lost_at_one_b_value_is_missing():
    images = dwi(50, 400, 800)
    images[400].array[5] = np.nan
    for made in made_from(dwi=images).maps.values():
        assert np.flatnonzero(np.isnan(made.volume.array).any(axis=(1, 2))).tolist() == [5]


@pytest.mark.parametrize("name", WHOLE)
def test_the_fit_agrees_with_the_scanners_maps(data, name):
    real, gland = whole_patient(data, name)
    made = make_maps(replace(real, ready_maps={}, dce=None), gland, MapsOptions())
    # The scanner calculated b = 1000 in the first two.
    for parameter in ("adc", "highb") if name in WHOLE[2:] else ("adc",):
        theirs = read_volume(data / "cohort" / name / f"{parameter}.nii.gz")
        inside = gland.resampled(theirs.grid).array & (theirs.array > 0)
        ratio = made.maps[parameter].volume.resampled(theirs.grid).array[inside] / theirs.array[inside]
        assert np.nanmedian(np.abs(ratio - 1)) < (0.05 if parameter == "adc" else 0.08)
