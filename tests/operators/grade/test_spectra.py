from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.operators.grade.spectra import PPM, processed, spectral_features
from support.spectroscopy import scan_and_amounts

VOXELS = np.arange(60)


@given(st.integers(0, 1000))
def test_areas_follow_the_amounts_through_shifts_phases_water_and_fat(seed):
    scan, amounts = scan_and_amounts(seed)
    spectra = processed(scan, VOXELS)
    for (name, area), amount in zip(spectra.areas.items(), amounts.reshape(-1, 3).T, strict=True):
        assert np.corrcoef(area, amount)[0, 1] > (0.9 if name == "creatine" else 0.98)
    tops = PPM[(spectra.real * (PPM > 3.1)).argmax(axis=1)]
    assert tops == pytest.approx(3.21, abs=0.011)


@given(st.floats(0, 6.28), st.floats(-0.12, 0.12), st.floats(-6, 6))
def test_features_do_not_depend_on_phase_frequency_or_scale(phase, shift_ppm, exponent):
    scan = scan_and_amounts()[0]
    turns = shift_ppm * scan.frequency_mhz * np.arange(512) / scan.bandwidth_hz
    changed = replace(scan, fid=scan.fid * 10**exponent * np.exp(1j * phase + 2j * np.pi * turns))
    before, after = (np.array(list(spectral_features(one, VOXELS).values())) for one in (scan, changed))
    assert np.abs(after - before).mean() < 0.01


def test_the_field_strength_and_bandwidth_do_not_move_the_peaks():
    seconds = np.arange(2048) / 1000
    fid = sum(np.exp((2j * np.pi * (4.7 - ppm) * 63.9 - 10) * seconds) for ppm in (3.21, 2.62))
    scan = replace(scan_and_amounts()[0], fid=fid, bandwidth_hz=1000, frequency_mhz=63.9, centre_ppm=4.7)
    areas = processed(scan, np.array([0])).areas
    assert areas["choline"] == pytest.approx(areas["citrate"], rel=0.15)
    assert areas["creatine"] < 0.15 * areas["choline"]


def test_a_voxel_with_no_clear_peak_lacks_the_channel():
    scan = scan_and_amounts(noise=0.05)[0]
    noise = np.random.default_rng(0).normal(size=(20, 512, 2)) @ (1, 1j)
    scan.fid[0] = noise.reshape(4, 5, 512)
    scan.fid[1, 0, :2] = [[0], [np.nan]]
    known = np.isfinite(list(spectral_features(scan, VOXELS).values()))
    assert not known[:, :22].any()
    assert known[:, 22:].all()


def test_a_mirrored_spectrum_is_not_taken_for_a_real_one():
    scan = scan_and_amounts()[0]
    assert np.isnan(spectral_features(replace(scan, fid=scan.fid.conj()), VOXELS)["mrs.citrate"]).all()
