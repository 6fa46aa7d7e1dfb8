"""summary.csv: a row for each study in an output folder."""

from collections.abc import Callable, Collection
from pathlib import Path

from ...operators.domain.result import Result
from ...operators.domain.tables import write_table
from ..output_folder import RESULT_FILE
from .results import read_result

SUMMARY_FILE = "summary.csv"
COLUMNS: dict[str, Callable[[Result], object]] = {
    "study_uid": lambda result: result.study_uid,
    "status": lambda result: result.status,
    "score": lambda result: result.score,
    "gland_volume_ml": lambda result: result.gland_volume_ml,
    "lesions": lambda result: len(result.lesions) if result.status == "ok" else None,  # 0 reads as clean.
    "first_lesion_volume_ml": lambda result: result.lesions[0].volume_ml if result.lesions else None,
    "first_lesion_sector": lambda result: result.lesions[0].sector if result.lesions else None,
    "not_assessed_ml": lambda result: result.not_assessed_ml,
    "parameters": lambda result: " ".join(result.parameters),
    "reason": lambda result: result.reason,
    "warnings": lambda result: " ".join(result.warnings),
}


def write_summary(output: Path, pending: Collection[str]) -> None:
    """`pending` are the UIDs of the studies that the run has not finished."""
    rows = {}
    for path in output.glob(f"*/{RESULT_FILE}"):
        if (result := read_result(path.parent)) and result.study_uid == path.parent.name:
            rows[result.study_uid] = [cell(result) for cell in COLUMNS.values()]
    rows |= {uid: [uid, "pending", *[None] * (len(COLUMNS) - 2)] for uid in pending}
    write_table(output / SUMMARY_FILE, list(COLUMNS), [rows[uid] for uid in sorted(rows)])
