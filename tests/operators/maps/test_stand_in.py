"""The shipped model learnt from the PROSTATEx organisers' Ktrans. Ours must be able to stand in for it."""

import numpy as np
import pytest
from scipy.stats import ks_2samp, spearmanr

from prostate_cad.app.models import model_folder
from prostate_cad.app.research.cohort import read_cohort
from prostate_cad.operators.classify.classification import classify, scene_for
from prostate_cad.operators.classify.model import read_model
from support.whole_patients import WHOLE, mapped_case, whole_patient


@pytest.fixture(scope="module")
def figures(data):
    """For each measure, a value a patient. `pytest -s` prints them."""
    model = read_model(model_folder("classifier"))
    (feature,) = (each for each in model.features if each.parameter == "ktrans")
    rows = []
    for patient in (each for each in read_cohort(data / "cohort") if each.name in WHOLE):
        case = mapped_case(*whole_patient(data, patient.name))
        maps = {name: made.volume for name, made in case.maps.items()}
        ours, theirs, neither = (
            scene_for(model, case.gland, maps | {"ktrans": ktrans}).assessed(model.margin_mm)
            for ktrans in (maps["ktrans"], patient.maps(case.gland, ["ktrans"])["ktrans"], None)
        )
        values = np.array([feature.of(ours), feature.of(theirs)])
        values = values[:, np.isfinite(values).all(axis=0) & (ours.depth_mm > 0)]
        with_ours, with_theirs, without = (classify(model, voxels) for voxels in (ours, theirs, neither))
        probabilities = [each.probability[ours.mask] for each in (with_ours, with_theirs, without)]
        rows.append(
            {
                "rank correlation": spearmanr(*values).statistic,
                "distance between distributions": ks_2samp(*values).statistic,
                "map correlation": np.corrcoef(probabilities)[0, 1],
                "map correlation with no Ktrans": np.corrcoef(probabilities)[2, 1],
                "score difference": abs(with_ours.scores[0] - with_theirs.scores[0]),
                "score difference with no Ktrans": abs(without.scores[0] - with_theirs.scores[0]),
            }
        )
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    for name, values in columns.items():
        print(f"{name}: mean {values.mean():.3f}, {values.min():.3f} to {values.max():.3f}")
    return columns


def test_it_ranks_each_glands_voxels_alike(figures):
    assert len(figures["rank correlation"]) == len(WHOLE)
    assert figures["rank correlation"].min() > 0.75


def test_once_normalised_it_is_distributed_alike(figures):
    assert figures["distance between distributions"].max() < 0.2


def test_the_model_gives_nearly_the_same_map_and_score(figures):
    assert figures["map correlation"].mean() > 0.9
    assert figures["score difference"].mean() < 0.05


def test_it_comes_nearer_than_leaving_ktrans_out(figures):
    assert figures["map correlation"].mean() > figures["map correlation with no Ktrans"].mean()
