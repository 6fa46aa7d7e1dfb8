import numpy as np
import pytest

from prostate_cad.app.commands.predict import predict
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.tables import read_table
from prostate_cad.operators.domain.volume_files import read_volume
from support.cohorts import PLACES, images, write_case, write_cohort


def scores(folder):
    return {
        row.text("case"): row.number("score") for row in read_table(folder / "scores.csv", ["case", "score"])
    }


def test_labels_are_not_read_and_a_bad_case_costs_no_other(tmp_path):
    cohort = write_cohort(tmp_path / "cohort", 1, 2)
    for path in (*cohort.glob("*/lesion.mha"), *cohort.glob("*/zones.mha"), cohort / "benign0" / "adc.mha"):
        path.write_text("not an image")
    with pytest.raises(DataError, match=r"Case benign0: adc\.mha is cut off"):
        predict(cohort, tmp_path / "out")
    found = scores(tmp_path / "out")
    assert list(found) == ["benign1", "cancer0"]
    assert found["benign1"] < 0.1 < 0.5 < found["cancer0"]
    assert read_volume(tmp_path / "out" / "cancer0" / "probability.nii.gz").grid.matches(
        images(0)["gland"].grid
    )


def test_gland_without_diffusion_gets_its_marginal_and_no_lesion(tmp_path, capsys):
    volumes, blind = images(0, (12, 5, 0)), PLACES[..., 0] > 0
    write_case(tmp_path / "cohort" / "none", {name: volumes[name] for name in ("gland", "ktrans")})
    volumes["adc"].array[blind] = volumes["highb"].array[blind] = np.nan
    write_case(tmp_path / "cohort" / "half", volumes)
    predict(tmp_path / "cohort", tmp_path / "out")
    for case, unseen in (("half", blind), ("none", blind | True)):
        probability, assessed, found = (
            read_volume(tmp_path / "out" / case / f"{name}.nii.gz").array
            for name in ("probability", "assessed", "found")
        )
        assert (probability[volumes["gland"].array] > 0).all()
        assert probability[volumes["lesion"].array].mean() > 2 * probability[volumes["gland"].array].mean()
        assert not assessed[unseen].any()
        assert not found.any()
    assert "Case none: no voxel can be assessed" in capsys.readouterr().err
