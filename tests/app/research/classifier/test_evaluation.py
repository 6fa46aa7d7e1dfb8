import pytest

from prostate_cad.app.commands.evaluate import evaluate
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.tables import read_table
from support.cohorts import write_cohort


def column(report, table, name, **where):
    rows = read_table(report / f"{table}.csv", [name])
    return [row.number(name) for row in rows if all(row.text(key) == value for key, value in where.items())]


def test_every_experiment_is_reported(tmp_path):
    evaluate(write_cohort(tmp_path / "cohort", 2, 1), tmp_path)
    assert (tmp_path / "report.html").read_text().count("<img") == 5
    areas = column(tmp_path, "table2", "auc")
    assert len(areas) == 10
    assert min(areas) > 0.97
    assert column(tmp_path, "detection", "patient_auroc", model="Mgland") == [1]
    assert column(tmp_path, "detection", "lesions_found", model="Mgland") == [1]
    assert column(tmp_path, "zones", "auc", spline="Mregion's")[0] > 0.9
    assert min(column(tmp_path, "variants", "auc")) > 0.97
    alone = {name: column(tmp_path, "parameters", "auc", parameters=name)[0] for name in ("highb", "ktrans")}
    assert alone["highb"] > alone["ktrans"]
    assert sum(column(tmp_path, "calibration", "share_of_gland", model="Mgland")) == pytest.approx(1)


def test_one_cancer_is_too_few(tmp_path):
    with pytest.raises(DataError, match="Only case cancer0 has cancer"):
        evaluate(write_cohort(tmp_path / "cohort", 1, 1), tmp_path)


@pytest.mark.acceptance
def test_the_shipped_recipe_beats_the_papers_models_on_real_patients(data, tmp_path):
    evaluate(data / "cohort", tmp_path, ablations=True)
    *paper, shipped = column(tmp_path, "table2", "auc", cases="all")
    assert shipped > max(paper) > paper[0]
    assert column(tmp_path, "ablations", "auc", recipe="no smoothing")[0] < shipped - 0.01
