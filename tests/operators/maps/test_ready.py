import numpy as np
import pytest

from prostate_cad.operators.domain.inputs import ReadyMap
from prostate_cad.operators.domain.parameters import UNITS
from prostate_cad.operators.maps.options import MapsOptions
from prostate_cad.operators.maps.ready import PLAUSIBLE_MEDIANS
from prostate_cad.operators.maps.study_maps import make_maps
from support.tissue import GLAND, KTRANS, T2_MS, VE, dce, image, in_gland, inputs


def made_from(name, values, **fields):
    return make_maps(
        inputs(ready_maps={name: ReadyMap(image(values), False)}, **fields), GLAND, MapsOptions()
    )


@pytest.mark.parametrize(
    ("name", "truth", "scale"),
    [("ktrans", KTRANS, 1), ("ktrans", KTRANS, 1000), ("ve", VE, 100), ("t2", T2_MS, 1), ("t2", T2_MS, 1e-3)],
)
def test_a_ready_map_is_brought_to_our_unit(name, truth, scale):
    made = made_from(name, truth * scale)
    np.testing.assert_allclose(in_gland(made.maps[name].volume), truth[GLAND.array], rtol=1e-5)
    assert made.maps[name].acquisition in made.anatomy


def test_a_ready_map_comes_before_our_fit_and_its_zeros_are_missing():
    values = np.where(KTRANS > 0.2, 2 * KTRANS, 0)
    found = in_gland(made_from("ktrans", values, dce=dce()).maps["ktrans"].volume)
    np.testing.assert_allclose(found, np.where(values, values, np.nan)[GLAND.array], rtol=1e-5)


def test_our_fit_stays_if_the_ready_map_is_implausible():
    made = made_from("ktrans", KTRANS * 1e6, dce=dce())
    assert "Tofts" in made.maps["ktrans"].method
    assert "ready-made ktrans map" in made.warnings[0]


@pytest.mark.parametrize("name", sorted(UNITS.keys() - {"highb"}))
def test_no_median_is_plausible_in_two_units(name):
    low, high, factors = PLAUSIBLE_MEDIANS[name]
    assert (np.diff(np.log(sorted(factors))) > np.log(high / low)).all()
