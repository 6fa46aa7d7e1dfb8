"""The time and memory that a process and its descendants take."""

import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryFile
from threading import Event, Thread

SAMPLE_INTERVAL_S = 0.02
SAMPLES_A_SEARCH = 15  # Looking for descendants costs more than reading their memory.


class FailedError(Exception):
    pass


@dataclass(order=True)
class Cost:
    wall_s: float = 0.0
    cpu_s: float = 0.0
    peak_mb: float = 0.0  # The sum of each process's own peak of resident memory.


def cost_of(command: Sequence[object], cwd: Path | None = None) -> Cost:
    with TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        with watching_memory(process.pid) as cost:
            _, status, usage = os.wait4(process.pid, 0)
            cost.wall_s, cost.cpu_s = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise FailedError(log.read().strip().rpartition("\n")[2] or f"exit code {process.returncode}")
    return cost


def median_cost(command: Sequence[object], repeats: int) -> Cost:
    return median_low(cost_of(command) for _ in range(repeats))


@contextmanager
def watching_memory(pid: int) -> Iterator[Cost]:
    """Fills in `peak_mb`. `ru_maxrss` would count this process's memory, and only the largest descendant."""
    import psutil

    cost, done = Cost(), Event()

    def watch() -> None:
        family = [pid]
        for sample in count(1):
            if sample % SAMPLES_A_SEARCH == 0:
                with suppress(psutil.NoSuchProcess):
                    family[1:] = [child.pid for child in psutil.Process(pid).children(recursive=True)]
            cost.peak_mb = max(cost.peak_mb, sum(map(_peak_mb, family)))
            if done.wait(SAMPLE_INTERVAL_S):
                return

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield cost
    finally:
        done.set()
        watcher.join()


def _peak_mb(pid: int) -> float:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0
