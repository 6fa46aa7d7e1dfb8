from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.operators.domain.volume import Volume
from prostate_cad.operators.maps.options import MapsOptions, MeasuredInput
from prostate_cad.operators.maps.study_maps import make_maps
from support import tissue
from support.tissue import GLAND, GRID, KTRANS, T1_S, VE, before_contrast, in_gland

DCE = tissue.dce()
LONG_T1_DCE = tissue.dce(t1_s=T1_S)


def made_from(dce, options=None, **fields):
    return make_maps(tissue.inputs(dce=dce, **fields), GLAND, options or MapsOptions())


def error(made, name="ktrans", truth=KTRANS):
    """Relative, and not exceeded in 95% of the gland."""
    return np.percentile(np.abs(in_gland(made.maps[name].volume) / truth[GLAND.array] - 1), 95)


def changed(where, value, dce=DCE):
    signal = dce.signal.copy()
    signal[where] = value
    return replace(dce, signal=signal)


def phases(kept):
    return replace(DCE, signal=DCE.signal[kept], times_s=DCE.times_s[kept] - DCE.times_s[kept][0])


def test_raw_signal_gives_the_true_parameters():
    made = made_from(DCE)
    area = np.trapezoid(tissue.concentrations_mm(np.arange(91)), axis=0)
    for name, truth in {"ktrans": KTRANS, "ve": VE, "kep": KTRANS / VE, "augc90": area}.items():
        assert error(made, name, truth) < 0.04, name
    assert made.quality["dce_arrival_s"] == pytest.approx(22, abs=0.5)
    assert "assumed T1 of 1.6 s" in made.maps["ktrans"].method
    assert not made.warnings


@pytest.mark.parametrize("interval_s", [2, 7, 10, 15])
@pytest.mark.parametrize("arrival_s", [19.0, 24.3, 61.0])
def test_the_timing_does_not_matter(interval_s, arrival_s):
    made = made_from(tissue.dce(range(0, 240, interval_s), arrival_s))
    assert made.quality["dce_arrival_s"] == pytest.approx(arrival_s, abs=2)
    assert error(made) < 0.05


def test_the_extended_model_sets_the_vessels_apart():
    dce = tissue.dce(range(0, 200, 3), vp=0.04)
    assert error(made_from(dce, MapsOptions(tofts="extended"))) < 0.05
    assert error(made_from(dce)) > 0.2


@pytest.mark.parametrize("whole_blood", [False, True])
def test_a_measured_input_function_is_used_on_whatever_clock(whole_blood):
    def plasma_mm(since_s):
        return np.interp(since_s, [0, 6, 20, 150, 200], [0, 8, 2.5, 1, 0.9])

    times_s = np.arange(100, 290, 2.0)  # It ends before the DCE does.
    values = plasma_mm(times_s - 140) * (0.6 if whole_blood else 1)
    measured = MeasuredInput(times_s=times_s, concentrations_mm=values, whole_blood=whole_blood)
    made = made_from(tissue.dce(plasma_mm=plasma_mm), MapsOptions(input_function=measured, haematocrit=0.4))
    assert error(made) < 0.04
    assert "measured input function" in made.maps["ktrans"].method


@pytest.mark.parametrize(
    ("images", "source"),
    [
        ([(2, 4), (8, 4), (15, 4)], "variable flip angles"),
        ([(2, 4)], "proton-density"),
        ([(15, 800)], "proton"),
    ],
)
def test_t1_is_measured_when_it_can_be(images, source):
    made = made_from(LONG_T1_DCE, t1_images=tuple(before_contrast(*each) for each in images))
    assert error(made) < 0.03 < 0.2 < error(made_from(LONG_T1_DCE))
    assert source in made.maps["ktrans"].method
    assert made.quality["dce_t1_s"] == pytest.approx(np.median(T1_S[GLAND.array]), rel=0.01)


@pytest.mark.parametrize("t1_s", [0.5, 8.0])
def test_an_implausible_t1_gives_way_to_the_default(t1_s):
    made = made_from(DCE, t1_images=(before_contrast(2, 4, t1_s), before_contrast(15, 4, t1_s)))
    assert error(made) < 0.02
    assert f"is {t1_s:g} s, not a prostate's" in made.warnings[0]


def test_the_default_t1_follows_the_field_and_the_setting():
    assert error(made_from(tissue.dce(t1_s=1.3), field_strength_t=1.5)) < 0.02
    assert error(made_from(tissue.dce(t1_s=2.0), MapsOptions(t1_s=2.0))) < 0.02


@pytest.mark.parametrize("header", [{"tr_ms": 36.0}, {"tr_ms": None}, {"flip_deg": 0.0}, {"flip_deg": 6.5}])
def test_a_header_that_cannot_give_the_signal_is_not_believed(header):
    made = made_from(replace(DCE, **header))
    assert "linear in concentration" in made.maps["ktrans"].method
    assert error(made) < 0.35
    assert np.corrcoef(in_gland(made.maps["ktrans"].volume), KTRANS[GLAND.array])[0, 1] > 0.99


@pytest.mark.parametrize("value", [np.nan, 0])
def test_a_phase_with_a_lost_slice_is_left_out_and_named(value):
    made = made_from(changed((-1, slice(6, None)), value))
    assert error(made) < 0.02
    assert made.warnings == ["The fit leaves out the DCE phases with a lost or blank slice: 40."]


def test_a_slice_that_every_phase_lacks_is_missing():
    ktrans = made_from(changed((slice(None), 5), np.nan)).maps["ktrans"].volume.resampled(GRID).array
    assert np.isnan(ktrans[5]).all()
    np.testing.assert_allclose(ktrans[7][GLAND.array[7]], KTRANS[7][GLAND.array[7]], rtol=0.03)


def test_fine_voxels_are_merged_in_place():
    fine = GRID.respaced(GRID.spacing_mm / (1, 3, 3))
    signal = np.stack([Volume(phase, GRID).resampled(fine).array for phase in DCE.signal])
    made = made_from(replace(DCE, signal=signal, grid=fine))
    np.testing.assert_allclose(made.maps["ktrans"].volume.grid.spacing_mm, (4, 4 / 3, 4 / 3))
    assert error(made) < 0.06


def test_a_phase_from_long_after_is_not_fitted():
    assert error(made_from(replace(DCE, times_s=np.append(DCE.times_s[:-1], 1e9)))) < 0.02


def test_a_dce_under_90_s_has_no_augc90():
    assert made_from(phases(slice(22))).maps.keys() == {"adc", "highb", "ktrans", "kep", "ve"}


SHUFFLED = np.r_[:8, np.random.default_rng(0).permutation(40)[:32]]
FAR = np.eye(4) + np.eye(4, k=3) * 500
BROKEN = {
    "no injection": (changed(slice(None), DCE.signal[0]), "enhances by less than 20%"),
    "late start": (phases(slice(12, None)), "enhances by less than 20%"),
    "start in the wash-in": (phases(slice(6, None)), "fewer than 2 phases before the bolus"),
    "reversed": (replace(DCE, signal=DCE.signal[::-1]), "enhances by less"),
    "shuffled": (replace(DCE, signal=DCE.signal[SHUFFLED]), "departs by"),
    "gain changes": (changed(slice(25, None), DCE.signal[25:] * 0.6), "departs by"),
    "cut short": (phases(slice(14)), "ends 35 s after the bolus"),
    "few phases": (phases(slice(None, None, 8)), "has 5 phases"),
    "gap": (phases(np.r_[:5, 12:40]), "40 s apart"),
    "times in ms": (replace(DCE, times_s=DCE.times_s * 1000), "apart"),
    "times in minutes": (replace(DCE, times_s=DCE.times_s / 60), "after the bolus"),
    "flat times": (replace(DCE, times_s=DCE.times_s * 0), "do not rise"),
    "blank": (changed(slice(None), 0), "lost or blank"),
    "half lost": (changed(slice(None, None, 2), np.nan), "lost or blank"),
    "elsewhere": (replace(DCE, grid=GRID.moved(FAR)), "outside the field of view"),
    "apex only": (changed((slice(None), slice(4, None)), np.nan), "covers only"),
}


@pytest.mark.parametrize(("dce", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_dce_gives_a_warning_and_no_map(dce, cause):
    made = made_from(dce)
    assert made.maps.keys() == {"adc", "highb"}
    assert cause in made.warnings[-1]
    assert made.warnings[-1].endswith("goes on without the DCE.")


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10), st.integers(1, 4), st.integers(12, 40), st.sets(st.integers(0, 39), max_size=8))
def test_any_subset_of_phases_gives_the_true_ktrans_or_none(start, step, end, lost):
    made = made_from(phases(sorted(set(range(start, end, step)) - lost) or [0]))
    assert error(made) < 0.15 if "ktrans" in made.maps else made.warnings
