"""`serve` beside a real Orthanc: from a study turning stable to its results being stored. Also its ledger."""

import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil

from prostate_cad.app.pacs.jobs import FINISHED, Jobs, State
from prostate_cad.app.pacs.ledger import Ledger
from prostate_cad.app.pacs.status import STATUS

from .cost import Cost, FailedError, watching_memory
from .harness import PROGRAM, ROOT, Bench, UnavailableError
from .inputs import REAL_STUDY, SIZES, described, files_in, write_phantom

sys.path.append(str(ROOT / "tests"))
from support.orthanc import OrthancServer, eventually

JOBS = {"small": 10, "usual": 5_000, "tenfold": 50_000}
PATIENCE_S = 600


def measure(bench: Bench) -> None:
    for size in bench.sizes:
        state, note = bench.scratch(), f"{JOBS[size]:,} jobs"
        Jobs(Ledger(state, create=True)).ask({f"study-{number}" for number in range(JOBS[size])})
        bench.command("jobs", size, "jobs", "--state", state, note=note)
        bench.command("retry", size, "retry", "study-0", "--state", state, note=note)

    program = shutil.which("Orthanc", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        raise UnavailableError("needs the program Orthanc")
    with OrthancServer(program, bench.scratch(), StableAge=2) as orthanc:
        options = ["--orthanc", orthanc.url, "--state", bench.scratch(), "--backfill", "--monitor", "off"]
        worker = psutil.Popen([PROGRAM, "serve", *options], stderr=subprocess.DEVNULL)

        def served(size: str, study: Path) -> None:
            cost = partial(_served, orthanc, worker, study)
            bench.record("serve, from stable to stored", size, cost, note=described(study))

        try:
            write_phantom(first := bench.scratch(), SIZES["small"] | {"seed": 1})
            served("the worker's first study", first)
            for size in bench.sizes:
                served(size, bench.study(size))
            if "usual" in bench.sizes:
                served(REAL_STUDY, bench.real_study)
        finally:
            worker.terminate()
            worker.wait()


def _served(orthanc: OrthancServer, worker: psutil.Popen, study: Path) -> Cost:
    """The memory is the worker's peak since its start, and leaves Orthanc's out."""
    path = f"/studies/{orthanc.upload(files_in(study))}"

    def ended() -> dict[str, str] | None:
        if worker.poll() is not None:
            raise FailedError(f"The worker ended with exit code {worker.returncode}.")
        status = orthanc.http.get(f"{path}/metadata/{STATUS}")
        return status.json() if status.is_success and status.json()["state"] in FINISHED else None

    eventually(lambda: orthanc.get(path)["IsStable"])
    started, cpu_s = time.perf_counter(), _cpu_s(worker)
    with watching_memory(worker.pid) as cost:
        status = eventually(ended, PATIENCE_S)
        cost.wall_s, cost.cpu_s = time.perf_counter() - started, _cpu_s(worker) - cpu_s
    if status["state"] != State.DONE:
        raise FailedError(status["reason"])
    return cost


def _cpu_s(worker: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in (worker, *worker.children(recursive=True)))
