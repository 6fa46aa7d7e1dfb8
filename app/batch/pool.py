"""Warm analyser processes that outlive the crash, hang or runaway memory of any one study.

The standard pools fail every job in hand when one process dies, and cannot stop a job that has started.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe
from pathlib import Path
from queue import SimpleQueue
from threading import Lock
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import psutil
from joblib import cpu_count

from ...operators.domain.case import Request
from ...operators.domain.errors import CadError
from ...operators.domain.result import Result
from ..settings import Settings
from .limits import Limits
from .results import remove_partial

if TYPE_CHECKING:
    from ..analyser import Analyser

T = TypeVar("T")
OnStage = Callable[[str], None]

WATCH_INTERVAL_S = 0.05
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS")


class WorkerLostError(CadError):
    """The process that had a study crashed, or was stopped at a limit."""


def recipe(analyser: "Analyser", request: Request) -> str:
    return analyser.recipe(request)


def _analyse(analyser: "Analyser", request: Request, output: Path, on_stage: OnStage) -> Result:
    return analyser.analyse(request, output, on_stage)


class AnalyserPool:
    """Calls block, and up to `workers` threads may make them at once. The cores are shared out evenly."""

    def __init__(
        self,
        settings: Settings,
        models: Path | None = None,
        *,
        workers: int = 1,
        limits: Limits = Limits(),  # noqa: B008
        threads: int | None = None,
    ) -> None:
        self._settings, self._models, self._limits = settings, models, limits
        self.size = workers
        self._threads = threads or max(1, cpu_count() // workers)
        # Linux kills a child when the thread that started it ends, so one lasting thread starts them all.
        self._starter = ThreadPoolExecutor(1)
        self._lock, self._closed = Lock(), False
        self._workers: set[_Worker] = set()
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for _ in range(workers):
            self._idle.put(self._started())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def analyse(self, request: Request, output: Path, on_stage: OnStage | None = None) -> Result:
        """`Analyser.analyse` in one of the processes. If that is lost, nothing partial stays behind."""
        remove_partial(output, request.files.uid)
        try:
            return self.call(_analyse, request, output, on_stage=on_stage or (lambda _: None))
        except BaseException:
            remove_partial(output, request.files.uid)
            raise

    def call(self, function: Callable[..., T], *arguments: object, on_stage: OnStage | None = None) -> T:
        """`function(analyser, *arguments)`, for a function that can be imported by its name."""
        worker = self._idle.get()
        try:
            if worker.process.poll() is not None:  # It died while idle, which is no fault of this study.
                worker = self._started(instead_of=worker)
            return worker.call(function, arguments, on_stage, self._limits)
        except WorkerLostError:
            worker = self._started(instead_of=worker)
            raise
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        """Kills the processes. A call in hand raises a `CadError`."""
        with self._lock:
            self._closed = True
            for worker in self._workers:
                worker.kill()
            self._starter.shutdown()

    def _started(self, instead_of: "_Worker | None" = None) -> "_Worker":
        with self._lock:
            if self._closed:
                raise CadError("The analysis was stopped.")
            worker = self._starter.submit(_Worker, self._settings, self._models, self._threads).result()
            self._workers = self._workers - {instead_of} | {worker}
            return worker


class _Worker:
    def __init__(self, settings: Settings, models: Path | None, threads: int) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.child", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=dict.fromkeys(THREAD_VARIABLES, str(threads)) | dict(os.environ),
                process_group=0,  # Ctrl-C is for the parent to act on.
            )
        self.connection.send(sys.path)
        self.connection.send((settings, models))

    def call(
        self, function: Callable[..., T], arguments: tuple, on_stage: OnStage | None, limits: Limits
    ) -> T:
        deadline, stage = time.monotonic() + limits.time_s, None
        try:
            self.connection.send((function, arguments, on_stage is not None))
            while (message := self._next_message(deadline, limits))[0] == "stage":
                stage = message[1]
                if on_stage:
                    on_stage(stage)
        except BaseException as error:
            self.kill()
            if not isinstance(error, EOFError | ConnectionError | psutil.NoSuchProcess):
                raise
            message = "lost", f"crashed (exit status {self.process.returncode})"
        kind, value = cast(tuple[str, Any], message)
        if kind == "error":
            raise value
        if kind == "lost":
            self.kill()
            raise WorkerLostError(f"The analysis {value}{f' in the {stage} stage' if stage else ''}.")
        return value

    def _next_message(self, deadline: float, limits: Limits) -> tuple[str, Any]:
        while not self.connection.poll(WATCH_INTERVAL_S):
            if time.monotonic() > deadline:
                return "lost", f"passed its time limit of {limits.time_s:g} s"
            if psutil.Process(self.process.pid).memory_info().rss > limits.memory_mb * 2**20:
                return "lost", f"passed its memory limit of {limits.memory_mb} MB"
        return self.connection.recv()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
