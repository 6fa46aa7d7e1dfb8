"""summary.csv: a row for each study in an output folder."""

from collections.abc import Collection
from pathlib import Path

from ...operators.domain.result import Result
from ...operators.domain.tables import write_table
from ..output_folder import RESULT_FILE
from .results import read_result

SUMMARY_FILE = "summary.csv"
COLUMNS = (
    "study_uid",
    "status",
    "score",
    "gland_volume_ml",
    "lesions",
    "first_lesion_volume_ml",
    "parameters",
    "reason",
    "warnings",
)


def write_summary(output: Path, pending: Collection[str]) -> None:
    """`pending` are the UIDs of the studies that the run has not reached."""
    results = {path.parent.name: read_result(path.parent) for path in output.glob(f"[!.]*/{RESULT_FILE}")}
    rows = {uid: _row(result) for uid, result in results.items() if result and result.study_uid == uid}
    rows |= {uid: {"study_uid": uid, "status": "pending"} for uid in pending}
    write_table(output / SUMMARY_FILE, COLUMNS, [list(map(rows[uid].get, COLUMNS)) for uid in sorted(rows)])


def _row(result: Result) -> dict[str, object]:
    """A study that was not analysed has no count of lesions, since 0 would read as a clean result."""
    return {
        "study_uid": result.study_uid,
        "status": result.status,
        "score": result.score,
        "gland_volume_ml": result.gland_volume_ml,
        "lesions": len(result.lesions) if result.status == "ok" else None,
        "first_lesion_volume_ml": result.lesions[0].volume_ml if result.lesions else None,
        "parameters": " ".join(result.parameters),
        "reason": result.reason,
        "warnings": " ".join(result.warnings),
    }
