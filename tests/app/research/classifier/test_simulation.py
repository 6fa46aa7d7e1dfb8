from functools import cache

import numpy as np
import pytest

from prostate_cad.app.research.classifier.fields import (
    NON_STATIONARY,
    SIZE,
    VARYING,
    Setting,
    atlas_shapes,
    drawn_shapes,
    random_fields,
)
from prostate_cad.app.research.classifier.simulation import simulate_all, simulate_setting
from prostate_cad.app.research.cohort import read_cohort
from prostate_cad.operators.domain.tables import read_table
from support.cohorts import write_cohort

LAG = 4


def correlation(fields):
    return (fields[..., LAG:] * fields[..., :-LAG]).mean()


def expected(decay):
    return np.exp(-decay * LAG * 2 / SIZE)


@pytest.mark.parametrize("decay", [5, 12])
def test_fields_have_the_papers_covariance(decay):
    fields = random_fields(301, decay, np.random.default_rng(0))
    assert (len(fields), fields.var()) == (301, pytest.approx(1, abs=0.03))
    assert correlation(fields) == pytest.approx(expected(decay), abs=0.03)


def test_the_range_can_vary_between_slices_and_within_them():
    rng = np.random.default_rng(0)
    assert correlation(random_fields(200, VARYING, rng)) == pytest.approx(
        expected(np.arange(5, 13)).mean(), abs=0.03
    )
    fields = random_fields(400, NON_STATIONARY, rng)
    assert correlation(fields[:, 0]) == pytest.approx(expected(12), abs=0.06)
    assert correlation(fields[:, -1]) == pytest.approx(expected(5), abs=0.06)


def test_an_atlas_gives_shapes_with_the_peripheral_zone_at_the_back(tmp_path):
    (shape,) = atlas_shapes(read_cohort(write_cohort(tmp_path, 0, 1)))
    assert shape.any(axis=0).all()
    assert np.nonzero(shape == 1)[0].mean() > np.nonzero(shape == 2)[0].mean() + 10


@cache
def mean_aucs(*setting):
    return simulate_setting(Setting(*setting), shapes=drawn_shapes(), repeats=5, seed=0).mean(axis=0)


def test_the_gain_from_location_grows_with_regional_differences():
    none, small, large = (
        mean_aucs(level, 0.8, 5)[1:3] - mean_aucs(level, 0.8, 5)[0] for level in (0, 0.5, 1)
    )
    assert (np.abs(none) < 0.01).all()
    assert (none + 0.01 < small).all()
    assert (small + 0.01 < large).all()


def test_smoothing_gains_most_under_strong_correlation():
    strong, weak = (np.diff(mean_aucs(0, 0.8, decay)[2:])[0] for decay in (5, 12))
    assert strong > max(weak, 0) + 0.03


@pytest.mark.acceptance
def test_the_whole_study_is_written(tmp_path):
    page = simulate_all(tmp_path, drawn_shapes(), repeats=2, seed=0, jobs=2)
    rows = read_table(tmp_path / "simulation.csv", ["auc"])
    assert len(rows) == 11 * 3 * 4
    assert 0.65 < np.mean([row.number("auc") for row in rows]) < 0.8
    assert "<img" in page.read_text()
