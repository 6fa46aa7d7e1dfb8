import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

from prostate_cad.operators.maps.dce.input_function import InputFunction
from prostate_cad.operators.maps.dce.tofts import fit_tofts
from support.osipi import references
from support.tissue import parker_plasma_mm

TIMES_S = np.arange(-20, 240, 4.0)
PLASMA = InputFunction(np.arange(0, 260, 0.25), parker_plasma_mm(np.arange(0, 260, 0.25)))


def curve(ktrans, ve, vp=0.0, arrival_s=0.0):
    def rate(time_s, held):
        return ktrans / 60 * (parker_plasma_mm(time_s) - held / ve)

    since_s = TIMES_S - arrival_s
    solved = solve_ivp(rate, (0, 260), [0], dense_output=True, rtol=1e-7, atol=1e-10)
    return (solved.sol(since_s.clip(0))[0] + vp * parker_plasma_mm(since_s)) * (since_s >= 0)


def physical(values):
    return {name: v[0] for name, v in fit_tofts(values[None], TIMES_S, PLASMA).physical(TIMES_S[-1]).items()}


@pytest.mark.parametrize(("table", "count"), [("tofts", 25), ("extended_tofts", 15)])
def test_every_osipi_reference_passes(data, table, count):
    rows = references(data, f"dce_DRO_data_{table}")
    assert len(rows) == count
    for row in rows:
        fit = fit_tofts(row["C"][None], row["t"], InputFunction(row["ta"], row["ca"]), extended="vp" in row)
        maps = fit.physical(row["t"][-1])
        np.testing.assert_allclose(maps["ktrans"], row["Ktrans"], 0.1, 0.005, err_msg=row["label"])
        np.testing.assert_allclose(maps["ve"], row["ve"], 0, 0.05, err_msg=row["label"])
        np.testing.assert_allclose(fit.vp, row.get("vp", 0), 0, 0.025, err_msg=row["label"])


@given(st.floats(0.03, 1.0), st.floats(0.1, 0.8), st.floats(0, 0.1), st.sampled_from([-3.0, 0.0, 6.0]))
def test_an_exact_curve_gives_its_parameters(ktrans, ve, vp, arrival_s):
    values = curve(ktrans, ve, vp, arrival_s)[None]
    fit = fit_tofts(values, TIMES_S, PLASMA, arrivals_s=(0, -3, 3, 6), extended=True)
    assert fit.arrival_s == arrival_s
    assert fit.ktrans_per_min == pytest.approx(ktrans, rel=0.02)
    assert fit.kep_per_min == pytest.approx(ktrans / ve, rel=0.02)
    assert fit.vp == pytest.approx(vp, abs=0.003)


def test_a_noisy_curve_gives_what_an_iterative_solver_gives():
    noisy = curve(0.2, 0.3) + np.random.default_rng(0).normal(0, 0.05, len(TIMES_S))
    ktrans, ve = least_squares(lambda p: curve(*p) - noisy, [0.1, 0.2], diff_step=1e-3).x
    assert physical(noisy) == pytest.approx({"ktrans": ktrans, "kep": ktrans / ve, "ve": ve}, rel=0.01)


def test_a_voxel_does_not_depend_on_the_others():
    curves = curve(0.2, 0.3) + np.random.default_rng(0).normal(0, 0.05, (5000, len(TIMES_S)))
    together, alone = (fit_tofts(part, TIMES_S, PLASMA).ktrans_per_min for part in (curves, curves[-3:]))
    np.testing.assert_allclose(together[-3:], alone, rtol=1e-8)


@pytest.mark.parametrize(
    "values",
    [
        np.zeros(len(TIMES_S)),
        np.random.default_rng(0).normal(size=len(TIMES_S)),
        -curve(0.2, 0.3),
        curve(1.5, 2.0),
        PLASMA.at(TIMES_S) / 2,
    ],
    ids=["flat", "noise", "falling", "ve above 1", "an artery"],
)
def test_a_failed_or_unphysical_fit_is_missing(values):
    assert np.isnan(list(physical(values).values())).all()


def test_a_curve_with_no_washout_has_a_ktrans_alone():
    expected = {"ktrans": 0.05, "kep": np.nan, "ve": np.nan}
    assert physical(curve(0.05, 50.0)) == pytest.approx(expected, rel=0.03, nan_ok=True)
