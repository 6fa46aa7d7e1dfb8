"""`grade`: SeSMiK-GE's opinion on findings that someone has already marked."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ...operators.domain.errors import UsageError
from .arguments import Models, Output


def grade(
    findings: Annotated[
        Path,
        typer.Argument(
            exists=True, file_okay=False, help="A folder with findings.csv and a folder a finding."
        ),
    ],
    output: Output,
    model: Models = None,
) -> None:
    """Writes a CSV file of each finding's probability of being significant cancer."""
    from ...operators.grade.model import load_model
    from ..models import model_folder
    from ..research.sesmik.findings import FINDINGS_FILE, grade_findings

    if output.is_dir():
        raise UsageError("The output must be the name of a CSV file, not of a folder.")
    if output.resolve() == (findings / FINDINGS_FILE).resolve():
        raise UsageError(f"The scores would overwrite {FINDINGS_FILE}: choose another name.")
    for warning in grade_findings(findings, load_model(model_folder("grade", model)), output):
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"Wrote {output}. For research use only.")
