"""The study folders in an output folder."""

import glob
import shutil
from contextlib import suppress
from pathlib import Path

from ...operators.domain.case import Request
from ...operators.domain.result import Result
from ...operators.domain.version import VERSION
from ..output_folder import PARTIAL_PREFIX, RESULT_FILE, whole_folder


def read_result(folder: Path) -> Result | None:
    """None if the folder holds no result that this version can read."""
    try:
        return Result.model_validate_json((folder / RESULT_FILE).read_bytes())
    except (OSError, ValueError):
        return None


def record_failure(request: Request, output: Path, reason: str) -> Result:
    """Writes the result of a study whose process could not write its own."""
    uid = request.files.uid
    result = Result(status="failed", reason=reason, study_uid=uid, versions={"software": VERSION})
    with whole_folder(output / uid) as folder:
        (folder / RESULT_FILE).write_text(result.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return result


def remove_partial(output: Path, uid: str) -> None:
    """Removes what a killed process wrote for one study, and puts back a folder that it had set aside."""
    prefix = f"{PARTIAL_PREFIX}{uid}"
    for folder in output.glob(f"{glob.escape(prefix)}-*"):
        if folder.name.rpartition("-")[0] == prefix:
            with suppress(OSError):  # There is none, or its successor stands already.
                (folder / "old").rename(output / uid)
            shutil.rmtree(folder, ignore_errors=True)
