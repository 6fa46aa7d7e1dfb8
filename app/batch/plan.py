"""How a folder run goes about its studies."""

from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from ..settings import Settings
from .limits import Limits


@dataclass(frozen=True, kw_only=True)
class Plan:
    settings: Settings = field(default_factory=Settings)
    models: Path | None = None
    limits: Limits = field(default_factory=Limits)
    jobs: int | None = None  # Studies at once. By default, as many as the machine or the cluster holds.
    scheduler: str | None = None  # The address of a Dask scheduler.
    quiet: bool = False

    def console(self) -> Console:
        """For progress, which stays out of the standard output."""
        return Console(stderr=True, quiet=self.quiet, markup=False, highlight=False, soft_wrap=True)
