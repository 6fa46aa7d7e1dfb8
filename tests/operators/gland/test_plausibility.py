import numpy as np
import pytest

from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.gland.plausibility import check_gland

GRID = Grid((60, 80, 80), np.diag([2.0, 2, 2, 1]))


def ellipsoid(radii_mm, centre_mm=(60, 80, 80)):
    offsets = (GRID.to_lps_mm(np.moveaxis(np.indices(GRID.shape), 0, -1)) - centre_mm) / radii_mm
    return Volume((offsets**2).sum(axis=-1) <= 1, GRID)


def test_a_usual_gland_gives_no_warning():
    assert check_gland(ellipsoid((20, 19, 25))) == []


@pytest.mark.parametrize(
    ("gland", "message"),
    [(ellipsoid((40, 40, 40)), "is unusual"), (ellipsoid((22, 22, 22), (8, 80, 80)), "past the edge")],
)
def test_a_doubtful_gland_gives_a_warning(gland, message):
    [warning] = check_gland(gland)
    assert message in warning


@pytest.mark.parametrize(
    ("radii_mm", "message"), [((8, 8, 8), "holds 2"), ((55, 60, 60), "holds 8"), ((5, 40, 40), "too flat")]
)
def test_what_cannot_be_a_prostate_is_refused(radii_mm, message):
    with pytest.raises(DataError, match=message):
        check_gland(ellipsoid(radii_mm))
