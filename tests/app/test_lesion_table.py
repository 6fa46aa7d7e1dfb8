import re

from prostate_cad.app.lesion_table import print_result
from prostate_cad.operators.domain.result import Result
from prostate_cad.operators.findings.measure import measure
from support.measured import DOZEN, classified


def printed(capsys, case, **fields):
    print_result(Result(status="ok", study_uid="1", **dict(measure(case)), **fields))
    return capsys.readouterr()


def test_each_lesion_has_one_line_in_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out, errors = printed(
        capsys, classified(lesions=DOZEN), warnings=("Series [bold]5[/bold] :smile: moved.",)
    )
    rows = re.findall(r"^ *(\d+) +0\.\d\d +([LR]) \w+ \w+ +0\.1\d mL +\d mm +\d+ / \d+ +\d+ *$", out, re.M)
    assert rows == [(str(rank), "R" if rank <= 6 else "L") for rank in range(1, 13)]
    assert "For research use only" in out
    assert errors == "Warning: Series [bold]5[/bold] :smile: moved.\n"


def test_no_lesion_is_not_no_cancer(capsys):
    assert "No lesion found. This does not rule out cancer." in printed(capsys, classified(lesions=())).out


def test_a_failure_gives_its_reason_and_no_findings(capsys):
    print_result(Result(status="failed", reason="The study has no axial T2w.", study_uid="1"))
    assert tuple(capsys.readouterr()) == ("", "Failed: The study has no axial T2w.\n")
