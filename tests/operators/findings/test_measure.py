from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.app.research.phantom.description import PhantomLesion
from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.findings.diameters import longest_axial_diameter
from prostate_cad.operators.findings.measure import measure
from support.measured import LEFT_LESION_LPS_MM, POSTURES, SMALL, as_multiframe, classified, partly_assessed


@pytest.mark.parametrize("posture", POSTURES)
def test_the_phantom_measures_what_it_was_made_to(posture):
    case = classified(**POSTURES[posture])
    findings = measure(case)
    size = findings.gland_diameters_mm
    assert findings.gland_volume_ml == pytest.approx(40, rel=0.02)
    assert (size.transverse, size.anteroposterior) == pytest.approx(2 * SMALL.gland_radii_mm[:2], abs=1.5)
    assert size.craniocaudal == pytest.approx(2 * SMALL.gland_radii_mm[2], abs=3)
    assert sum(findings.zone_volumes_ml.values()) == pytest.approx(findings.gland_volume_ml, abs=0.02)
    assert findings.psa_density_ng_ml2 == pytest.approx(8 / 40, rel=0.02)
    assert findings.not_assessed_ml == 0

    (lesion,) = findings.lesions
    assert lesion.center_lps_mm == pytest.approx(LEFT_LESION_LPS_MM, abs=0.5)
    assert lesion.volume_ml == pytest.approx(np.pi / 6 * 1.4**3, rel=0.07)
    assert lesion.longest_axial_mm == pytest.approx(14, abs=1)
    assert (lesion.side, lesion.zone, lesion.level, lesion.sector) == (
        "left",
        "peripheral",
        "mid",
        "L mid PZpl",
    )
    assert not lesion.crosses_midline
    assert lesion.adc_p10_um2_s < lesion.adc_mean_um2_s == pytest.approx(700, abs=15)
    (image,) = (i for i in case.inputs.t2w_images if i.InstanceNumber == lesion.t2w_image_number)
    assert abs((np.array(image.ImagePositionPatient) - LEFT_LESION_LPS_MM) @ case.gland.grid.axes[:, 0]) < 3.1


def test_with_no_psa_there_is_no_density():
    case = classified()
    assert measure(replace(case, request=replace(case.request, psa_ng_ml=None))).psa_density_ng_ml2 is None


def test_gland_without_a_probability_is_counted():
    case = partly_assessed(classified())
    lost = np.count_nonzero(case.gland.array & np.isnan(case.probability.array))
    assert measure(case).not_assessed_ml == pytest.approx(lost * 3 * 0.875**2 / 1000, abs=0.001)


@pytest.mark.parametrize(("lost_beyond_mm", "stated"), [(17, True), (10, False)])
def test_adc_is_stated_only_if_most_of_the_lesion_has_one(lost_beyond_mm, stated):
    case = classified()
    adc = case.maps["adc"]
    array = adc.volume.array.copy()
    array[..., round(adc.volume.grid.to_index([lost_beyond_mm, 0, 0])[2]) :] = np.nan
    (lesion,) = measure(
        replace(case, maps={"adc": replace(adc, volume=adc.volume.with_array(array))})
    ).lesions
    assert lesion.adc_mean_um2_s == (pytest.approx(700, abs=15) if stated else None)


@pytest.mark.parametrize("objects", [1, 3])
def test_the_image_number_in_multiframe_objects_counts_frames(objects):
    case = classified(lesions=(PhantomLesion((5, 5, 10.5), 8),))
    (lesion,) = measure(as_multiframe(case, objects)).lesions
    assert lesion.t2w_image_number == case.gland.grid.shape[0] - lesion.t2w_slice == 7


def test_a_missing_instance_number_is_not_guessed():
    case = classified()
    for image in case.inputs.t2w_images:
        image.InstanceNumber = None
    assert measure(case).lesions[0].t2w_image_number is None


@given(st.floats(6, 15), st.floats(0.3, 1), st.floats(0, np.pi), st.floats(0.3, 0.8))
def test_the_longest_diameter_of_an_ellipse_is_its_major_axis(radius, flatness, angle, column_mm):
    grid = Grid((1, 80, 120), np.diag([3, 0.5, column_mm, 1]))
    y, x = np.meshgrid((np.arange(80) - 40) * 0.5, (np.arange(120) - 60) * column_mm, indexing="ij")
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    diameter = longest_axial_diameter(Volume((np.hypot(along, across / flatness) <= radius)[None], grid))
    assert diameter.length_mm == pytest.approx(2 * radius, abs=1)
