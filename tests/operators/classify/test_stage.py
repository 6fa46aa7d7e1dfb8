"""The shipped model on synthetic patients."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.classify.model import read_model
from prostate_cad.operators.classify.options import ClassifyOptions
from prostate_cad.operators.classify.stage import classify_study
from prostate_cad.operators.domain.case import Mapped
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.parameters import ParameterMap
from prostate_cad.operators.domain.volume import dice
from support.cohorts import PLACES, ball, images

MODEL = read_model(SHIPPED / "classifier")
PLACE = (11, 7, 0)


def classified(volumes, **options):
    maps = {name: ParameterMap(volumes[name], "", "") for name in MODEL.parameters if name in volumes}
    unused = dict.fromkeys(("request", "folder", "recipe", "versions", "study", "inputs", "key", "anatomy"))
    return classify_study(
        Mapped(**unused, gland=volumes["gland"], maps=maps), MODEL, ClassifyOptions(**options)
    )


def changed(volumes, where, **factors):
    return volumes | {
        name: volumes[name].with_array(np.where(where, volumes[name].array * factor, volumes[name].array))
        for name, factor in factors.items()
    }


def test_a_lesion_is_found_where_it_is():
    volumes = images(1, PLACE)
    case = classified(volumes)
    assert case.lesion_scores == (case.score,)
    assert dice(case.lesion_labels.array == 1, volumes["lesion"].array) > 0.7
    assert np.isfinite(case.probability.array[volumes["gland"].array]).all()
    assert np.isnan(case.probability.array[:, 0]).all()
    assert (case.parameters, case.warnings) == (("adc", "highb", "ktrans"), ())


def test_a_healthy_gland_has_no_lesion_and_a_low_score():
    case = classified(images(1))
    assert case.lesion_scores == ()
    assert not case.lesion_labels.array.any()
    assert 0 < case.score < MODEL.threshold
    assert classified(images(1), lesion_threshold=1e-6).lesion_scores == ()


def test_lesions_are_numbered_by_score():
    case = classified(changed(images(1, PLACE), ball((-11, 7, 0), 6), adc=0.55, highb=1.9))
    assert case.lesion_scores[0] > case.lesion_scores[1]
    assert PLACES[case.lesion_labels.array == 1, 0].mean() > 8
    assert PLACES[case.lesion_labels.array == 2, 0].mean() < -8
    between = sum(case.lesion_scores) / 2
    fewer = classified(
        changed(images(1, PLACE), ball((-11, 7, 0), 6), adc=0.55, highb=1.9), lesion_threshold=between
    )
    assert fewer.lesion_labels.array.max() == len(fewer.lesion_scores) == 1


def test_the_peripheral_zone_is_at_the_back():
    volumes = images(1)
    zones = classified(volumes).zones.array
    np.testing.assert_array_equal(zones > 0, volumes["gland"].array)
    assert PLACES[zones == 1, 1].mean() > PLACES[zones == 2, 1].mean() + 5


@pytest.mark.parametrize(
    "factors",
    [
        {"adc": 2.5, "highb": 0.3, "ktrans": 0.01},  # A cyst.
        {"adc": 0.1, "highb": 0.1, "ktrans": 0.1},  # Calcium, or a metal seed.
        {"ktrans": 100},  # A vessel.
    ],
)
def test_odd_benign_tissue_is_no_lesion(factors):
    assert classified(changed(images(1), ball(PLACE), **factors)).lesion_scores == ()


@pytest.mark.parametrize("lost", [np.nan, 0])
def test_gland_without_diffusion_is_not_assessed_whatever_its_ktrans(lost):
    blind = PLACES[..., 0] > 10
    volumes = changed(changed(images(1), ball((16, 0, 0)), ktrans=20), blind, adc=lost, highb=lost)
    case = classified(volumes)
    assert np.isnan(case.probability.array[blind]).all()
    assert np.isfinite(case.probability.array[volumes["gland"].array & ~blind]).all()
    assert case.lesion_scores == ()
    assert case.quality["assessed_fraction"] == pytest.approx(
        1 - blind[volumes["gland"].array].mean(), abs=0.01
    )
    assert "not assessed" in case.warnings[-1]


def test_a_study_with_too_little_diffusion_fails():
    with pytest.raises(DataError, match=r"cover (49|50)% of the gland, and at least 70%"):
        classified(changed(images(1), PLACES[..., 0] > 0, adc=np.nan, highb=np.nan))
    with pytest.raises(DataError, match="cover 0%"):
        classified({name: images(1)[name] for name in ("gland", "ktrans")})


def test_a_blank_map_is_refused_rather_than_called_benign():
    volumes = images(1)
    with pytest.raises(DataError, match="adc map has one value"):
        classified(volumes | {"adc": volumes["adc"].with_array(np.full_like(volumes["adc"].array, 900))})


def test_a_mask_of_impossible_size_is_refused():
    volumes = images(1)
    with pytest.raises(DataError, match="more than 250 mm wide"):
        classified(volumes | {"gland": volumes["gland"].moved(np.diag([1000, 1000, 1000, 1]))})


def test_a_missing_parameter_is_left_out():
    volumes = images(1, PLACE)
    ignored = classified(volumes, ignore=("ktrans",))
    assert (ignored.parameters, len(ignored.lesion_scores), ignored.warnings) == (("adc", "highb"), 1, ())
    assert "no high-b signal" in classified(volumes, ignore=("highb",)).warnings[0]


def test_values_far_from_the_training_data_give_a_warning():
    (warning,) = classified(changed(images(1), True, adc=0.4)).warnings
    assert "ADC has a median of 5" in warning


def test_the_order_of_storage_does_not_matter_where_pixels_tie():
    volumes = images(2, PLACE)
    gland = volumes["gland"].resampled(volumes["gland"].grid.respaced([3, 0.5, 0.5]))
    ragged = gland.with_array(gland.array & np.roll(gland.array, (1, 1), (1, 2)))
    flipped = ragged.cropped((slice(None), slice(None, None, -1), slice(None, None, -1)))
    case, again = (classified(volumes | {"gland": mask}) for mask in (ragged, flipped))
    unflipped = again.probability.array[:, ::-1, ::-1]
    np.testing.assert_allclose(unflipped[ragged.array], case.probability.array[ragged.array], atol=1e-4)
    assert again.score == pytest.approx(case.score, abs=1e-4)


@settings(max_examples=8)
@given(st.floats(1e-3, 1e3), st.floats(0.7, 1.5), st.tuples(*[st.sampled_from([1, -1])] * 3))
def test_neither_a_scanners_scale_nor_the_order_of_storage_matters(scale, power, steps):
    volumes, flips = images(2, PLACE), tuple(slice(None, None, step) for step in steps)
    other = changed(volumes, True, highb=scale, ktrans=scale)
    other["ktrans"] = other["ktrans"].with_array(other["ktrans"].array ** power)
    case, again = classified(volumes), classified({name: one.cropped(flips) for name, one in other.items()})
    assert again.score == pytest.approx(case.score, abs=0.02)
    np.testing.assert_allclose(again.probability.array[flips], case.probability.array, atol=0.03)
