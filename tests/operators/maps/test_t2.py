import numpy as np
import pytest

from prostate_cad.operators.maps.options import MapsOptions
from prostate_cad.operators.maps.study_maps import make_maps
from support.tissue import DENSITY, GLAND, T2_MS, image, in_gland, inputs


def made_from(times_ms, t2_ms=T2_MS, noise=0.0, first=1.0):
    random = np.random.default_rng(0)
    echoes = {}
    for time in times_ms:
        signal = DENSITY * np.exp(-time / t2_ms) * (first if time == min(times_ms) else 1)
        real, imaginary = random.normal(0, noise, (2, *signal.shape))
        echoes[float(time)] = image(np.hypot(signal + real, imaginary))
    return make_maps(inputs(echoes=echoes), GLAND, MapsOptions())


@pytest.mark.parametrize("times_ms", [(30, 140), (150, 20, 80), range(15, 250, 15)])
def test_echoes_give_the_true_t2(times_ms):
    np.testing.assert_allclose(in_gland(made_from(times_ms).maps["t2"].volume), T2_MS[GLAND.array], rtol=1e-3)


def test_a_low_first_echo_and_late_echoes_in_the_noise_do_little_harm():
    made = made_from(range(20, 650, 20), noise=10, first=0.8)
    assert np.median(in_gland(made.maps["t2"].volume) / T2_MS[GLAND.array]) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("times_ms", "t2_ms", "cause"),
    [((2, 4, 6), T2_MS, "span less than"), ((10, 60), T2_MS / 8, "outside the 40")],
)
def test_echoes_that_give_no_prostates_t2_are_left_out(times_ms, t2_ms, cause):
    made = made_from(times_ms, t2_ms)
    assert "t2" not in made.maps
    assert cause in made.warnings[0]
