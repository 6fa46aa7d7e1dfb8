"""Progress and warnings, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """A bar on a terminal, and one line in a log."""
    return track(items, description=description, total=total, console=Console(stderr=True))


def warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
