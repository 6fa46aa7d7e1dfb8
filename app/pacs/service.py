"""`serve`: puts the worker's parts together, and keeps them going through any outage."""

import fcntl
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...operators.domain.errors import CadError, UsageError
from ..batch.limits import Limits
from ..batch.pool import AnalyserPool
from ..models import KINDS, model_folder
from ..settings import Settings
from .analysis import Analysis
from .backoff import Backoff
from .changes import Changes
from .client import DeniedError, Orthanc, UnavailableError
from .downloads import Downloads
from .forward import Forwarder
from .ledger import Ledger
from .monitor import Monitor
from .result_sets import ResultSets
from .worker import Worker

DEFAULT_MONITOR = "127.0.0.1:9842"
OUTAGE_PAUSE_S = 2
FORWARD_POLL_S = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Service:
    orthanc: Orthanc
    state: Path
    settings: Settings
    models: Path | None = None
    destinations: list[str] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)
    backoff: Backoff = field(default_factory=Backoff)
    poll_s: float = 1

    def run(self, *, backfill: bool = False, monitor_address: str | None = None) -> None:
        """Until a signal stops it. Only a wrong set-up, found at the start, raises."""
        for kind in KINDS:
            model_folder(kind, self.models)
        settings = self.settings.model_copy(update={"export": self.settings.export.for_pacs()})
        with ExitStack() as stack:
            stack.enter_context(_held(self.state))
            downloads = Downloads(self.state / "temporary-images")
            downloads.remove()
            stack.callback(downloads.remove)
            ledger = Ledger(self.state, create=True)
            monitor = Monitor(ledger)
            _listen(stack, monitor, monitor_address)
            changes = Changes(self.orthanc, ledger)
            self._connect(changes, monitor, backfill)
            pool = stack.enter_context(AnalyserPool(settings, self.models, limits=self.limits))
            result_sets = ResultSets(self.orthanc, ledger, self.destinations)
            analysis = Analysis(pool, settings, downloads, result_sets)
            worker = Worker(self.orthanc, ledger, analysis, self.backoff)
            for name in self.destinations:
                forwarder = Forwarder(self.orthanc, ledger, name, self.backoff)
                threading.Thread(target=_forward, args=[forwarder], daemon=True).start()
            log.info("Following %s. For research use only. Not for diagnosis.", self.orthanc.http.base_url)

            def turn() -> None:
                changes.follow()
                monitor.problem = None
                if not worker.step():
                    changes.wait(self.poll_s)

            _keep_going(turn, lambda problem: setattr(monitor, "problem", problem))

    def _connect(self, changes: Changes, monitor: Monitor, backfill: bool) -> None:
        """Waits for an Orthanc that is not up yet."""
        while True:
            try:
                self.orthanc.check(self.destinations)
                return changes.start(backfill=backfill)
            except DeniedError as error:
                raise UsageError(str(error)) from error
            except UnavailableError as error:
                if monitor.problem != str(error):
                    log.warning("Waiting. %s", error)
                monitor.problem = str(error)
                time.sleep(OUTAGE_PAUSE_S)


def _forward(forwarder: Forwarder) -> None:
    _keep_going(lambda: forwarder.step() or time.sleep(FORWARD_POLL_S), lambda _: None)


def _keep_going(turn: Callable[[], object], on_problem: Callable[[str], None]) -> None:
    """A lasting problem is logged once."""
    last = None
    while True:
        try:
            turn()
            if last:
                log.info("Working again.")
            last = None
        except Exception as error:
            problem = str(error) if isinstance(error, CadError) else f"Unexpected {type(error).__name__}."
            if problem != last:
                log.warning("Waiting. %s", problem)
            on_problem(last := problem)
            time.sleep(OUTAGE_PAUSE_S)


@contextmanager
def _held(state: Path) -> Iterator[None]:
    """The state folder, for this worker alone. The lock goes with the process, however that ends."""
    with ExitStack() as stack:
        try:
            state.mkdir(mode=0o700, parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context((state / "lock").open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise UsageError(f"Another worker is using {state}.") from error
        except OSError as error:
            raise UsageError(f"The state folder {state} cannot be written: {error.strerror}.") from error
        yield


def _listen(stack: ExitStack, monitor: Monitor, address: str | None) -> None:
    """An address that nobody asked for is no reason to analyse nothing."""
    if address and address.lower() == "off":
        return
    try:
        stack.enter_context(monitor.served(address or DEFAULT_MONITOR))
    except OSError as error:
        problem = f"Health and metrics cannot be served at {address or DEFAULT_MONITOR}: {error.strerror}."
        if address:
            raise UsageError(problem) from error
        log.warning("%s Choose another address with --monitor.", problem)
