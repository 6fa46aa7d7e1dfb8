import csv
from collections import Counter
from itertools import groupby
from operator import itemgetter

import numpy as np
import pytest

from prostate_cad.model_artifacts import SHIPPED
from prostate_cad.operators.classify.classification import scene_for
from prostate_cad.operators.classify.model import read_model
from prostate_cad.operators.domain.volume_files import read_mask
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


def test_zones_agree_with_radiologists_on_patients_outside_the_atlas(data):
    """With `-rP`, this prints the figures in docs/outputs.md."""
    model = read_model(SHIPPED / "classifier")
    with (data / "findings/findings.csv").open() as file:
        findings = [row for row in csv.DictReader(file) if row["zone"] != "SV"]
    pairs = Counter()
    for case, rows in groupby(findings, itemgetter("case")):
        if (path := data / "cohort" / case / "gland.nii.gz").exists():
            scene = scene_for(model, read_mask(path), {})
            zones = np.where(scene.location["peripheral"] > 0.5, 1, 2) * scene.gland.array
            sectors = SectorMap(scene.gland.with_array(zones))
            for row in rows:
                sector = sectors.locate(np.array([[row["x"], row["y"], row["z"]]], float)).sector
                pairs[row["zone"], sector.split()[-1][:2].replace("CZ", "TZ")] += 1
    total = pairs.total()
    two_way = sum(n for (told, found), n in pairs.items() if (told == "PZ") == (found == "PZ")) / total
    three_way = sum(n for (told, found), n in pairs.items() if told == found) / total
    print(
        f"{total} findings: peripheral or not {two_way:.0%}; PZ, TZ or AS {three_way:.0%}",
        sorted(pairs.items()),
    )
    assert total > 200
    assert two_way > 0.8
    assert three_way > 0.7
