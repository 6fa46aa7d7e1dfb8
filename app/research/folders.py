"""The folders that research commands read and write."""

from collections.abc import Callable, Sequence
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


def visible(folder: Path) -> list[Path]:
    """What it holds, in order, less what systems hide there."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))


def finder(paths: Sequence[Path]) -> Callable[[str], Path | None]:
    """Finds one by the name that a table gives it: as it is spelt, or else in any letter case."""
    by_name = {path.name.casefold(): path for path in paths} | {path.name: path for path in paths}
    return lambda name: by_name.get(name) or by_name.get(name.casefold())
