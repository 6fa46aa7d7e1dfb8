from dataclasses import replace

import numpy as np
import pytest

from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.maps.options import MapsOptions
from prostate_cad.operators.maps.study_maps import make_maps
from support import tissue
from support.whole_patients import gland_points_mm, rigid_motion, whole_patient


@pytest.fixture(scope="module")
def patient(data):
    inputs, gland = whole_patient(data, "ProstateX-0001")
    return inputs, gland, make_maps(inputs, gland, MapsOptions())


def with_a_jolt(inputs, gland, phase, shift_mm, seed=0):
    motion = rigid_motion(gland_points_mm(gland).mean(axis=0), shift_mm, 3, seed)
    signal = inputs.dce.signal.copy()
    for image in signal[phase:]:
        moved = Volume(image, inputs.dce.grid).moved(motion).resampled(inputs.dce.grid).array
        image[:] = np.where(np.isfinite(moved), moved, np.median(image))
    return replace(inputs, dce=replace(inputs.dce, signal=signal))


def difference(first, second, gland):
    """The median relative difference in Ktrans."""
    a, b = (made.maps["ktrans"].volume.resampled(gland.grid).array[gland.array] for made in (first, second))
    return np.nanmedian(np.abs(np.log(a / b)))


def test_enhancement_is_not_taken_for_motion():
    made = make_maps(tissue.inputs(dce=tissue.dce()), tissue.GLAND, MapsOptions())
    assert made.quality["dce_motion_mm"] < 0.5


def test_noise_on_a_featureless_baseline_is_not_taken_for_motion():
    dce = tissue.dce(range(0, 200, 2), arrival_s=60)
    noisy = dce.signal / dce.signal[0] + np.random.default_rng(0).normal(0, 0.1, dce.signal.shape)
    made = make_maps(tissue.inputs(dce=replace(dce, signal=noisy.astype("f4"))), tissue.GLAND, MapsOptions())
    assert made.quality["dce_motion_mm"] < 1
    assert np.median(tissue.in_gland(made.maps["ktrans"].volume) / tissue.KTRANS[tissue.GLAND.array]) == (
        pytest.approx(1, abs=0.05)
    )


@pytest.mark.parametrize("phase", [5, 13, 25], ids=["before contrast", "in the wash-in", "late"])
def test_a_jolt_of_5_mm_is_measured_and_undone(patient, phase):
    inputs, gland, still = patient
    jolted = with_a_jolt(inputs, gland, phase, 5, seed=phase)
    made = make_maps(jolted, gland, MapsOptions())
    uncorrected = make_maps(jolted, gland, MapsOptions(motion_correction=False))
    assert made.quality["dce_motion_mm"] == pytest.approx(5, abs=0.8)
    assert "the fit corrects for it" in made.warnings[0]
    assert difference(made, still, gland) < min(0.1, difference(uncorrected, still, gland) / 2)


@pytest.mark.parametrize("shift_mm", [8, 12, 20])
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_larger_jolt_is_undone_or_the_dce_is_left_out(patient, shift_mm, seed):
    inputs, gland, still = patient
    made = make_maps(with_a_jolt(inputs, gland, 14, shift_mm, seed), gland, MapsOptions())
    assert difference(made, still, gland) < 0.1 if "ktrans" in made.maps else "DCE" in made.warnings[-1]
