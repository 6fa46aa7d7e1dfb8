import csv
import shutil
import subprocess
import sys

import pytest

from prostate_cad.app.commands.grade import grade
from prostate_cad.app.research.metrics import auc
from prostate_cad.operators.domain.errors import DataError, UsageError

HEADER = "finding,x,y,z,zone\n"
FIRST = "ProstateX-0000_1,25.75,31.87,-38.51,PZ\n"


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def one(data, tmp_path):
    """Grades one real finding, listed by the given table."""
    folder = tmp_path / "findings"
    shutil.copytree(data / "findings" / "ProstateX-0000_1", folder / "ProstateX-0000_1")

    def graded(table, output=tmp_path / "scores.csv"):
        (folder / "findings.csv").write_text(table, encoding="utf-8")
        grade(folder, output)
        return [float(row["significant"]) for row in rows_of(output)]

    return graded


def test_it_scores_every_finding_with_no_labels_and_no_scikit_learn(data, tmp_path):
    truth = rows_of(data / "findings" / "findings.csv")
    for row in truth:
        (tmp_path / row["finding"]).symlink_to(data / "findings" / row["finding"])
    lines = [",".join(row[column] for column in HEADER.strip().split(",")) for row in truth]
    (tmp_path / "findings.csv").write_text(HEADER + "\n".join(lines))
    command = [sys.executable, "-X", "importtime", "-m", "prostate_cad.app", "grade", ".", "-o", "scores.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "sklearn" not in done.stderr
    assert "does not support a score from the channels t2w" in done.stderr
    scores = rows_of(tmp_path / "scores.csv")
    assert list(scores[0]) == ["finding", "significant"]
    assert [row["finding"] for row in scores] == [row["finding"] for row in truth]
    # These are the training patients, so this shows only that the model and the features still agree.
    assert (
        auc([row["significant"] == "1" for row in truth], [float(row["significant"]) for row in scores])
        > 0.85
    )


def test_labels_and_the_tables_dialect_change_nothing(one):
    typed = "Findings\n\nFinding;X;Y;Z;Zone;Significant\nprostatex-0000_1;25,75;31,87;-38,51; pz;unsure\n"
    assert one(typed) == one(HEADER + FIRST)


def test_the_zone_may_be_left_out(one):
    assert one("finding,x,y,z\n" + FIRST.replace(",PZ", "")) == pytest.approx(one(HEADER + FIRST), abs=0.15)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no finding"),
        (FIRST + FIRST, "line 3: that finding is already on line 2"),
        ("../findings/" + FIRST, "no folder"),
        (FIRST.replace("25.75", ""), "position"),
        (FIRST.replace("25.75,31.87", "-25.75,-31.87"), "LPS"),
        (FIRST.replace("PZ", "apex"), "zone"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(one, tmp_path, rows, cause):
    with pytest.raises(DataError, match=cause) as raised:
        one(HEADER + rows)
    assert "ProstateX" not in str(raised.value)
    assert not (tmp_path / "scores.csv").exists()


def test_the_scores_never_replace_the_table(one, tmp_path):
    with pytest.raises(UsageError, match="overwrite"):
        one(HEADER + FIRST, tmp_path / "findings" / "findings.csv")
