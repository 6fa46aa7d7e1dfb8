"""Health and Prometheus metrics over HTTP. Neither says anything of a study."""

import json
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ...operators.domain.errors import UsageError
from .jobs import Jobs, State
from .ledger import Ledger, LedgerError

ANALYSIS_SECONDS = Histogram(
    "prostate_cad_analysis_seconds",
    "Time that an analysis took, by its status.",
    ["status"],
    buckets=(1, 2, 3, 5, 10, 30, 120, 600),
    registry=None,
)


class Monitor(Collector):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.problem: str | None = "The worker has not reached Orthanc yet."  # Of the last turn of its loop.
        self._registry = CollectorRegistry()
        for collector in (self, ANALYSIS_SECONDS, ProcessCollector(registry=None)):
            self._registry.register(collector)

    def trouble(self) -> str | None:
        """What keeps studies from being analysed. A study that fails by itself is no trouble."""
        try:
            blocked = Jobs(self._ledger).listed(State.BLOCKED, limit=1)
        except LedgerError as error:
            return str(error)
        return self.problem or (blocked[0]["reason"] if blocked else None)

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("prostate_cad_healthy", "1 if /health answers 200.", not self.trouble())
        jobs = GaugeMetricFamily("prostate_cad_jobs", "Studies in the ledger.", labels=["state"])
        for state, count in Jobs(self._ledger).counts().items():
            jobs.add_metric([state], count)
        yield jobs
        deliveries = GaugeMetricFamily(
            "prostate_cad_deliveries", "Series of results to forward.", labels=["destination", "state"]
        )
        for row in self._ledger.run("SELECT destination, state, count(*) AS n FROM deliveries GROUP BY 1, 2"):
            deliveries.add_metric([row["destination"], row["state"]], row["n"])
        yield deliveries
        first = self._ledger.run("SELECT min(due) AS due FROM jobs WHERE due IS NOT NULL AND NOT backlog")[0]
        lag = max(0, time.time() - first["due"]) if first["due"] else 0
        yield GaugeMetricFamily("prostate_cad_lag_seconds", "How long the oldest new study has waited.", lag)

    def answer(self, path: str) -> tuple[int, str, bytes]:
        """Status, content type and body."""
        if path == "/metrics":
            return 200, CONTENT_TYPE_LATEST, generate_latest(self._registry)
        if path == "/health":
            trouble = self.trouble()
            body = json.dumps({"healthy": not trouble, "problem": trouble})
            return 503 if trouble else 200, "application/json", body.encode()
        return 404, "text/plain", b"There are /health and /metrics.\n"

    @contextmanager
    def served(self, address: str) -> Iterator[None]:
        """`address` is HOST:PORT. Raises `OSError` if it cannot be had."""
        host, port = _host_and_port(address)
        monitor = self

        class Handler(BaseHTTPRequestHandler):
            timeout = 10

            def do_GET(self) -> None:
                status, kind, body = monitor.answer(urlsplit(self.path).path)
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        with Server((host, port), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()


def _host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.strip().rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise UsageError(f"--monitor takes PORT, HOST:PORT or off, not {address!r}.")
    return host.strip("[]") or "127.0.0.1", int(port)
