import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.operators.maps.dce.spoiled import ceiling, fit_r1_per_s, r1_rise_per_s, spoiled_signal
from support.osipi import references


def test_every_osipi_concentration_passes(data):
    rows = references(data, "SI2Conc_data")
    assert len(rows) == 5
    for row in rows:
        ratios = row["s"] / row["s"][1 : int(row["numbaselinepts"])].mean()
        found = r1_rise_per_s(ratios, 1 / row["T1base"], row["FA"], row["TR"] * 1000) / row["r1"]
        np.testing.assert_allclose(found, row["conc"], 1e-5, 1e-5, err_msg=row["label"])


def test_every_osipi_t1_of_the_qiba_phantom_passes(data):
    rows = references(data, "t1_quiba_data")
    assert len(rows) == 45
    for row in rows:
        found = fit_r1_per_s(row["s"][None], row["FA"], row["TR"] * 1000)
        np.testing.assert_allclose(found, row["R1"] * 1000, 0.05, 0.05, err_msg=row["label"])


def test_every_osipi_t1_of_the_prostate_passes(data):
    rows = references(data, "t1_prostate_data")
    assert len(rows) == 50
    for row in rows:
        for column, b1 in (("T1 nonlinear", 1), ("T1 nonlinear B1cor", row["B1"] / 100)):
            found = fit_r1_per_s(row["s"][None], row["FA"] * b1, row["TR"])
            np.testing.assert_allclose(found, 1000 / row[column], 0.05, 0.05, err_msg=row["label"])


@given(st.floats(0.3, 3), st.floats(0, 30), st.floats(5, 40), st.floats(2, 10))
def test_the_rise_in_r1_inverts_the_signal(r1, rise, flip_deg, tr_ms):
    ratio = spoiled_signal([r1 + rise], flip_deg, tr_ms) / spoiled_signal(r1, flip_deg, tr_ms)
    assert r1_rise_per_s(ratio, r1, flip_deg, tr_ms) == pytest.approx(rise, abs=1e-6)


def test_an_impossible_signal_is_missing():
    assert np.isnan(r1_rise_per_s(ceiling(0.7, 15, 4) * np.array([1.0, 1.02, 3]), 0.7, 15, 4)).all()
    assert np.isnan(fit_r1_per_s(np.array([[0, 0], [1, 100], [np.nan, 5]]), [2, 15], [4, 4])).all()
