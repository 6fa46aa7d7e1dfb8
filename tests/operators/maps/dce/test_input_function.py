import numpy as np

from prostate_cad.operators.maps.dce.input_function import parker_blood_mm
from support.osipi import references


def test_every_osipi_reference_passes(data):
    rows = references(data, "ParkerAIF_ref")
    assert len(rows) > 1900
    found = parker_blood_mm(np.array([row["time"] * 60 - row["delay"] for row in rows]))
    np.testing.assert_allclose(found, [row["Cb"] for row in rows], 0.01, 1e-4)
