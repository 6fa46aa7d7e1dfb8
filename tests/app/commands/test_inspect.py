import shutil

from pydicom import dcmread
from typer.testing import CliRunner

from prostate_cad.app.cli import cli


def inspect(*arguments):
    result = CliRunner().invoke(cli, ["inspect", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, {
        line.split()[0]: " ".join(line.split()) for line in result.output.splitlines() if line
    }


def test_each_series_has_its_role_and_reason(real_study):
    code, rows = inspect(real_study("ProstateX-0001"))
    assert code == 0
    assert rows["6"] == "6 t2_tse_tra 19 - for the T2w, series 10 was acquired later"
    assert rows["7"].endswith("57 dwi acquired at b = 50, 400 and 800")
    assert rows["12-56"].endswith("720 dce gradient echo, 45 phases over 149 s")
    assert "ProstateX" not in str(rows)

    _, rows = inspect(real_study("ProstateX-0001"), "--series", "t2w=6")
    assert "t2w chosen with --series" in rows["6"]
    assert "t2w" not in rows["10"]


def test_a_study_that_cannot_be_analysed_says_why_and_its_text_stays_text(real_study, tmp_path):
    (series,) = real_study("ProstateX-0001").glob("4.*")
    for path in shutil.copytree(series, tmp_path / "in").iterdir():
        image = dcmread(path)
        image.SeriesDescription = "[/bold] :smile: \x1b[2J"
        image.save_as(path)
    code, rows = inspect(tmp_path)
    assert code == 1
    assert rows["4"] == "4 [/bold] :smile: [2J 19 - it is a sagittal T2w"
    assert rows["Not"] == "Not analysed: The study has no axial T2w."
