"""What one study may cost before its process is stopped."""

from dataclasses import dataclass
from typing import Annotated

import typer

TimeLimit = Annotated[
    float, typer.Option("--time-limit", metavar="SECONDS", min=1, help="Stops a study that takes longer.")
]
MemoryLimit = Annotated[
    int, typer.Option("--memory-limit", metavar="MB", min=100, help="Stops a study that needs more memory.")
]


@dataclass(frozen=True)
class Limits:
    time_s: float = 600
    memory_mb: int = 4096
