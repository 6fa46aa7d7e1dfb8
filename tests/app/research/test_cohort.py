import numpy as np
import pytest

from prostate_cad.app.research.cohort import Patient, read_cohort
from prostate_cad.operators.domain.errors import DataError
from support.cohorts import images, write_case


def test_the_list_of_cases_chooses_the_folders(tmp_path, capsys):
    for name in ("A1", "B2", "C3", ".partial-x"):
        (tmp_path / name).mkdir()
    assert [one.name for one in read_cohort(tmp_path)] == ["A1", "B2", "C3"]
    (tmp_path / "cases.csv").write_text("My cohort\nCase;ISUP\nc3;1\nA1;0\nA1;0\nD4;2\n")
    assert [one.name for one in read_cohort(tmp_path)] == ["A1", "C3"]
    warnings = capsys.readouterr().err
    assert "lines of cases.csv: 6" in warnings
    assert "does not list them: B2" in warnings


def test_an_empty_cohort_is_refused(tmp_path):
    with pytest.raises(DataError, match="holds no case"):
        read_cohort(tmp_path)


def test_failed_ktrans_fits_are_missing(tmp_path):
    volumes = images(0)
    volumes["ktrans"].array[0, 0, :3] = [0, 0.80566, 0.8]
    write_case(tmp_path, volumes)
    ktrans = Patient(tmp_path).maps(volumes["gland"])["ktrans"].array
    np.testing.assert_allclose(ktrans[0, 0, :3], [np.nan, np.nan, 0.8])
