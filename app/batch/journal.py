"""Remembers which results in an output folder are current, so that a run resumes where it stopped.

A line is a digest of one study's files, of how it was analysed and of the result. A line that is torn, or
that another version wrote, matches nothing, and its study is analysed again.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ...operators.domain.case import Request
from ...operators.domain.errors import CadError, UsageError
from ...operators.domain.key import digest
from ...operators.domain.result import Result
from .results import read_result
from .summary import SUMMARY_FILE

JOURNAL_FILE = ".journal"
FORMAT_VERSION = 1


class Journal:
    def __init__(self, file: TextIO, output: Path) -> None:
        self._file, self._output = file, output
        file.seek(0)
        self._lines = set(file.read().split())

    def current_result(self, request: Request, recipe: str) -> Result | None:
        """What an earlier run made of this study, if it is whole and another would make the same."""
        folder = self._output / request.files.uid
        result = read_result(folder)
        if result is None or _line(request, recipe, result) not in self._lines:
            return None
        return result if all((folder / name).exists() for name in result.files) else None

    def record(self, request: Request, recipe: str, result: Result) -> None:
        if result.status != "failed":  # The cause may pass, so the next run tries again.
            print(_line(request, recipe, result), file=self._file, flush=True)


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    """Keeps other runs out of the folder meanwhile."""
    if (output / SUMMARY_FILE).exists() and not (output / JOURNAL_FILE).exists():
        raise UsageError(f"The results would overwrite your own {SUMMARY_FILE} in the output folder.")
    try:
        output.mkdir(parents=True, exist_ok=True)
        with (output / JOURNAL_FILE).open("a+", encoding="ascii", errors="replace") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError("Another run is writing to the output folder.") from None
            yield Journal(file, output)
    except OSError as error:
        raise CadError(f"The results cannot be written: {error.strerror}.") from error


def _line(request: Request, recipe: str, result: Result) -> str:
    chosen = dict(request.chosen_series)
    return digest([FORMAT_VERSION, request.files.fingerprint, chosen, recipe, result.model_dump_json()])
