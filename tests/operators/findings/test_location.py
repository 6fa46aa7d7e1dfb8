import numpy as np
import pytest

from prostate_cad.operators.findings.location import SectorMap
from support.measured import POSTURES, classified

PLACES_LPS_MM = {
    "L mid PZpm": (4, 15, 0),
    "R mid PZpl": (-16, 11, 0),
    "L mid PZa": (22, -3, 0),
    "R mid TZa": (-9, -7, 0),
    "L mid TZp": (5, 4, 0),
    "R mid AS": (-3, -16, 0),
    "L apex PZpm": (3, 12, -11),
    "R base PZpl": (-15, 8, 10),
}


@pytest.mark.parametrize("posture", ["head first", "feet first", "prone"])
def test_places_get_their_sectors_however_the_images_are_stored(posture):
    sectors = SectorMap(classified(**POSTURES[posture]).zones)
    assert [sectors.locate(np.array([at])).sector for at in PLACES_LPS_MM.values()] == list(PLACES_LPS_MM)


def test_a_gland_has_the_38_sectors_of_pi_rads():
    zones = classified().zones
    inner = zones.array > 0
    inner[:, 76:] = inner[..., :42] = inner[..., 86:] = False  # A central gland that reaches the back.
    sectors = SectorMap(zones.with_array(np.where(inner, 2, zones.array)))
    places = zones.grid.to_lps_mm(np.argwhere(zones.array)[::11])
    found = {sectors.locate(at[None]).sector for at in places}
    codes = ("PZa", "PZpl", "PZpm", "TZa", "TZp", "AS")
    each_side = [f"{level} {code}" for level in ("base", "mid", "apex") for code in codes] + ["base CZ"]
    assert found == {f"{side} {sector}" for side in "LR" for sector in each_side}


def test_the_side_is_that_of_the_gland_and_not_of_the_scanner():
    shift = np.eye(4)
    shift[0, 3] = 40
    assert SectorMap(classified().zones.moved(shift)).locate(np.array([[30.0, 10, 0]])).side == "right"


def test_a_lesion_across_the_midline_names_both_sides():
    line = np.linspace((-3, 15, 0), (6, 15, 0), 30)
    location = SectorMap(classified().zones).locate(line)
    assert (location.side, location.crosses_midline) == ("left", True)
    assert location.sectors == ("L mid PZpm", "R mid PZpm")


def test_a_lesion_beyond_the_capsule_gets_the_nearest_sector():
    assert SectorMap(classified().zones).locate(np.array([[21.0, 17, 0]])).sector == "L mid PZpl"
