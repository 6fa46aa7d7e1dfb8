from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import assume, given
from hypothesis import strategies as st

from prostate_cad.app.analyser import Analyser
from prostate_cad.app.research.phantom import Phantom
from prostate_cad.app.research.phantom.anatomy import Pelvis
from prostate_cad.app.research.phantom.scans import scans
from prostate_cad.app.settings import Settings
from prostate_cad.operators.domain.case import Request
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.inputs import Inputs, ReadyMap
from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.load.find import find_studies
from prostate_cad.operators.register.coverage import with_coverage
from prostate_cad.operators.register.options import RegisterOptions
from prostate_cad.operators.register.study_registration import register
from support import tissue
from support.whole_patients import (
    WHOLE,
    gland_points_mm,
    mapped_case,
    rigid_motion,
    stored_otherwise,
    whole_patient,
)

OPTIONS = RegisterOptions()
NAME = "ProstateX-0005"
SHORT_DCE = tissue.dce(range(0, 130, 10))


@pytest.fixture(scope="module")
def patient(data):
    """`patient(name)` is the case before and after registration."""

    @cache
    def cases(name):
        case = mapped_case(*whole_patient(data, name))
        return case, register(case, OPTIONS)

    return cases


def displaced(case, shift_mm, turn_deg, seed, acquisitions=("diffusion", "dce")):
    """With headers that are wrong by a known motion."""
    motion = rigid_motion(gland_points_mm(case.gland).mean(axis=0), shift_mm, turn_deg, seed)
    maps = {
        n: replace(m, volume=m.volume.moved(motion))
        for n, m in case.maps.items()
        if m.acquisition in acquisitions
    }
    anatomy = {name: image.moved(motion) for name, image in case.anatomy.items() if name in acquisitions}
    return replace(case, maps=case.maps | maps, anatomy=case.anatomy | anatomy)


def apart_mm(first, second, name):
    """The most by which two cases disagree on where a voxel of the gland lies."""
    points = gland_points_mm(first.gland)
    there = second.maps[name].volume.grid.to_lps_mm(first.maps[name].volume.grid.to_index(points))
    return np.linalg.norm(there - points, axis=1).max()


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.acceptance) for n in range(1, 6))])
@pytest.mark.parametrize("name", WHOLE)
def test_a_known_shift_of_6_mm_and_5_degrees_is_recovered_within_1_mm(patient, name, seed):
    case, registered = patient(name)
    recovered = register(displaced(case, 6, 5, [seed, WHOLE.index(name)]), OPTIONS)
    errors_mm = {parameter: apart_mm(registered, recovered, parameter) for parameter in ("adc", "ktrans")}
    print(name, *(f"{parameter} {mm:.2f} mm" for parameter, mm in errors_mm.items()))
    assert max(errors_mm.values()) < 1
    assert not recovered.warnings


def test_a_known_shift_of_a_whole_dicom_study_is_recovered_too(real_study):
    request = Request(files=find_studies(real_study("ProstateX-0000"))[0])
    case = Analyser(Settings(registration=RegisterOptions(enabled=False))).prepared(request)
    registered, recovered = (register(each, OPTIONS) for each in (case, displaced(case, 6, 5, 0)))
    assert max(apart_mm(registered, recovered, name) for name in ("adc", "highb", "ktrans")) < 1
    assert not recovered.warnings


@pytest.mark.parametrize("gland_ml", [25, 40, 80])
def test_scans_that_are_truly_aligned_stay_so(gland_ml):
    phantom = Phantom(gland_ml=gland_ml, dce_phases=0, seed=1)
    t2w, _, adc = (scan.stacks[0][0] for scan in scans(phantom))
    gland = Volume(Pelvis(phantom, t2w.grid).gland, t2w.grid)
    case = mapped_case(Inputs(t2w=t2w, ready_maps={"adc": ReadyMap(adc, False)}), gland)
    registered = register(case, OPTIONS)
    assert apart_mm(case, registered, "adc") < 1
    assert registered.warnings == case.warnings


def test_only_grids_change_and_the_maps_of_a_scan_move_together(patient):
    case, registered = patient(NAME)
    assert all(registered.maps[name].volume.array is made.volume.array for name, made in case.maps.items())
    assert registered.maps["adc"].volume.grid.matches(registered.maps["highb"].volume.grid)
    assert registered.maps["ktrans"].volume.grid.matches(registered.maps["ve"].volume.grid)
    assert 1 < registered.quality["diffusion_shift_mm"] <= apart_mm(case, registered, "adc")


def test_the_number_of_threads_changes_nothing(patient):
    case, registered = patient(NAME)
    usual = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(usual + 4)
    try:
        again = register(case, OPTIONS)
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(usual)
    for name, made in registered.maps.items():
        np.testing.assert_array_equal(again.maps[name].volume.grid.affine, made.volume.grid.affine)


def test_the_order_of_storage_changes_nothing(patient):
    case, registered = patient(NAME)
    inputs = stored_otherwise(case.inputs)
    again = register(mapped_case(inputs, case.gland.resampled(inputs.t2w.grid)), OPTIONS)
    for name, made in registered.maps.items():
        assert apart_mm(registered, again, name) < 0.01
        np.testing.assert_allclose(again.maps[name].volume.array, made.volume.array, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("kind", ["noise", "flat", "far away"])
def test_an_image_that_matches_nothing_keeps_its_header(patient, kind):
    case, _ = patient(NAME)
    image = case.anatomy["diffusion"]
    image = {
        "noise": image.with_array(np.random.default_rng(0).random(image.grid.shape, np.float32)),
        "flat": image.with_array(np.ones_like(image.array)),
        "far away": image.moved(np.eye(4) + np.eye(4, k=3) * 300),
    }[kind]
    registered = register(replace(case, anatomy={"diffusion": image}), OPTIONS)
    assert apart_mm(case, registered, "adc") < 1e-6
    assert "could not confirm where the ADC map lies" in registered.warnings[0]


def test_a_scan_that_is_clearly_far_from_its_header_is_not_used(patient):
    case, _ = patient(NAME)
    registered = register(displaced(case, 22, 0, 0, ["dce"]), OPTIONS)
    assert registered.maps.keys() == {"adc", "highb"}
    assert "too far to correct" in registered.warnings[0]
    with pytest.raises(DataError, match=r"ADC map lies 2\d mm"):
        register(displaced(case, 22, 0, 0, ["diffusion"]), OPTIONS)


def test_the_limit_can_be_raised_and_registration_switched_off(patient):
    case, registered = patient(NAME)
    far = displaced(case, 22, 0, 0)
    assert apart_mm(registered, register(far, RegisterOptions(max_shift_mm=30)), "adc") < 1
    assert register(far, RegisterOptions(enabled=False)) is far


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 11), st.integers(1, 12), st.sampled_from([10, 16, 40]), st.sampled_from([1e-6, 1, 1e6]))
def test_thin_stacks_and_odd_glands_give_maps_or_our_own_error(first, slices, radius_mm, gain):
    box = (slice(first, first + slices), slice(None), slice(None))
    inputs = tissue.inputs(
        dwi={
            b: image.with_array(image.array * gain).cropped(box) for b, image in tissue.dwi(50, 800).items()
        },
        dce=replace(SHORT_DCE, signal=SHORT_DCE.signal[:, *box] * gain, grid=tissue.GRID.cropped(box)),
    )
    gland = tissue.GLAND.with_array(np.linalg.norm(tissue.LPS_MM, axis=-1) < radius_mm)
    try:
        case = with_coverage(register(mapped_case(inputs, gland), OPTIONS))
    except DataError:
        assume(False)
    assert np.isfinite(list(case.quality.values())).all()
    assert case.maps["adc"].acquisition in case.anatomy
