"""A study's output folder appears whole or not at all, and takes the place of nothing but our own files."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..operators.domain.errors import CadError, UsageError

RESULT_FILE = "result.json"
PARTIAL_PREFIX = ".partial-"


@contextmanager
def whole_folder(target: Path) -> Iterator[Path]:
    """An empty folder that becomes `target` when the block ends well. Files that the user put there stay."""
    try:
        foreign = _foreign_files(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f"{PARTIAL_PREFIX}{target.name}-", dir=target.parent) as scratch:
            folder = Path(scratch, "new")
            folder.mkdir()
            yield folder
            for path in foreign:
                if (folder / path.name).exists():
                    raise UsageError(
                        f"The results would overwrite your own {path.name} in the output folder."
                    )
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, folder / path.name)
            if target.exists():
                target.rename(Path(scratch, "old"))
            folder.rename(target)
    except OSError as error:
        raise CadError(f"The results cannot be written: {error.strerror}.") from error


def _foreign_files(target: Path) -> list[Path]:
    present = list(target.glob("*"))
    if not present:
        return []
    try:
        ours = {RESULT_FILE, *json.loads((target / RESULT_FILE).read_bytes())["files"]}
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"The output folder already has a folder {target.name} that holds no result: choose another."
        ) from error
    return [path for path in present if path.name not in ours]
