"""An `AnalyserPool` on each worker of a Dask cluster, so that limits and crashes act as on one machine."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, cast
from uuid import uuid4

from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError

from ...operators.domain.case import Request
from ...operators.domain.errors import CadError, UsageError
from ...operators.domain.result import Result
from ...operators.domain.version import VERSION
from .journal import JOURNAL_FILE
from .plan import Plan
from .pool import AnalyserPool, WorkerLostError
from .results import remove_partial

T = TypeVar("T")

FIRST_WORKER_WAIT_S = 600


class ClusterPool:
    """Has the interface of `AnalyserPool`. Dask gives the studies of a lost worker to the others."""

    def __init__(self, plan: Plan) -> None:
        self._name = f"prostate-cad-{uuid4()}"
        try:
            self._client = Client(plan.scheduler, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"No Dask scheduler answers at {plan.scheduler}.") from error
        try:
            self._client.wait_for_workers(1, FIRST_WORKER_WAIT_S)
            self._client.register_plugin(_Pools(plan), self._name)
        except Exception as error:
            self.close()
            raise CadError(f"The Dask cluster cannot run prostate-cad {VERSION}: {error}") from error
        self.size = plan.jobs or sum(cast(dict[str, int], self._client.nthreads()).values())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def analyse(self, request: Request, output: Path) -> Result:
        try:
            return self._on_a_worker(_analyse, request, output)
        except WorkerLostError:
            remove_partial(output, request.files.uid)
            raise

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        return self._on_a_worker(AnalyserPool.call, function, *arguments)

    def close(self) -> None:
        """Ends our processes on the workers, and leaves the cluster running."""
        if self._client.status == "running":
            with suppress(OSError, ValueError):  # The scheduler is gone, or never had the plugin.
                self._client.unregister_worker_plugin(self._name)
        self._client.close()

    def _on_a_worker(self, function: Callable[..., Any], *arguments: object) -> Any:
        task = partial(_with_pool, self._name, function, arguments)
        try:
            return self._client.submit(task, key=f"prostate-cad-{uuid4()}").result()
        except KilledWorker as error:
            raise WorkerLostError("Each Dask worker that took the study was lost.") from error
        except (CancelledError, ClosedClientError, OSError) as error:
            raise CadError("The connection to the Dask scheduler was lost.") from error


class _Pools(WorkerPlugin):
    """Dask sets it up on every worker, those that join later too."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.version = plan, VERSION

    def setup(self, worker: Worker) -> None:
        if self.version != VERSION:
            raise CadError(f"a worker has version {VERSION}.")
        plan, threads = self.plan, worker.state.nthreads
        self.pool = AnalyserPool(plan.settings, plan.models, workers=threads, limits=plan.limits, threads=1)

    def teardown(self, worker: Worker) -> None:
        self.pool.close()


def _with_pool(name: str, function: Callable[..., T], arguments: tuple) -> T:
    return function(cast(_Pools, get_worker().plugins[name]).pool, *arguments)


def _analyse(pool: AnalyserPool, request: Request, output: Path) -> Result:
    if not (output / JOURNAL_FILE).exists():
        raise CadError("A Dask worker does not see the output folder: share it under the same path.")
    return pool.analyse(request, output)
