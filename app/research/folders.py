"""The output folder of a research command."""

from pathlib import Path
from tempfile import TemporaryFile

from ...operators.domain.errors import UsageError


def make_folder(folder: Path) -> Path:
    """Called before long work, so that none is done for a folder that cannot take it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"{folder} cannot be used as an output folder: {error.strerror}.") from error
    return folder
