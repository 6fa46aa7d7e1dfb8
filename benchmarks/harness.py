"""What a group of benchmarks measures with. A group is a module with a function `measure(bench)`.

The peers' environment imports the groups too, so they import the product only inside functions.
"""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from .cost import Cost, FailedError, cost_of, median_cost
from .inputs import STUDIES, unpack_study, write_phantom
from .table import Row

ROOT = Path(__file__).parents[1]
PROGRAM = Path(sys.executable).with_name("prostate-cad")
PEERS = ROOT / ".venv-peers"
PEER_REQUIREMENTS = Path(__file__).with_name("peers.txt")


class UnavailableError(Exception):
    """Ends a group that lacks data or a program. The table says so."""


@dataclass
class Bench:
    folder: Path
    sizes: Sequence[str]
    untuned: bool  # Whether to add the inputs that nothing was tuned to.
    with_peers: bool
    data_folder: Path | None
    rows: list[Row] = field(default_factory=list)

    @property
    def data(self) -> Path:
        if self.data_folder is None:
            raise UnavailableError("needs real data: set PROSTATE_CAD_DATA to its folder")
        return self.data_folder

    def scratch(self) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(dir=self.folder))

    def study(self, kind: str) -> Path:
        """The phantom study that `inputs.STUDIES` describes."""
        if not (folder := self.folder / kind).exists():
            write_phantom(folder, STUDIES[kind])
        return folder

    @cached_property
    def real_study(self) -> Path:
        return unpack_study(self.data, self.scratch())

    def command(self, name: str, size: str, *arguments: object, note: str = "", repeats: int = 1) -> None:
        """`prostate-cad ARGUMENTS`, from process start. Of several repeats, the median counts."""
        self.record(name, size, lambda: median_cost([PROGRAM, *arguments], repeats), note=note)

    def call(
        self,
        name: str,
        size: str,
        setup: Callable[..., Callable[[], object]],
        *arguments: object,
        note: str = "",
        peer: str = "",
        scale: float = 1,
    ) -> None:
        """Times the function that `setup(*arguments)` returns, in a new process. Memory includes the set-up.

        A peer that got only a part of the input has its times multiplied by `scale`.
        """

        def measured() -> Cost:
            job = self.scratch() / "job"
            job.write_bytes(pickle.dumps((setup, arguments)))
            python = peer_program("python") if peer else sys.executable
            whole = cost_of([python, "-m", f"{__package__}.call", job], cwd=ROOT)
            wall_s, cpu_s = map(float, job.read_text().split())
            return replace(whole, wall_s=wall_s * scale, cpu_s=cpu_s * scale)

        scaled = f"; timed on 1/{scale:g} of it" if scale != 1 else ""
        self.record(name, size, measured, note=note + scaled, peer=peer)

    def record(
        self, name: str, size: str, measured: Callable[[], Cost], *, note: str = "", peer: str = ""
    ) -> None:
        """Adds a row. One that fails says so, and the others go on."""
        if peer and not self.with_peers:
            return
        try:
            row = Row(name, size, note, peer, measured())
        except FailedError as error:
            row = Row(name, size, f"FAILED: {error}", peer, None)
        self.rows.append(row)
        outcome = f"{row.cost.wall_s:.2f} s" if row.cost else row.note
        print(f"{peer or name}, {size}: {outcome}", file=sys.stderr, flush=True)


def peer_program(name: str) -> Path:
    """A program in the peers' environment, which is built at first use and when their versions change."""
    installed = PEERS / PEER_REQUIREMENTS.name
    if not installed.exists() or installed.read_bytes() != PEER_REQUIREMENTS.read_bytes():
        print(f"Installing the peers in {PEERS.name}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", PEERS], check=True)
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", "-r", PEER_REQUIREMENTS], check=True)
        installed.write_bytes(PEER_REQUIREMENTS.read_bytes())
    return PEERS / "bin" / name
