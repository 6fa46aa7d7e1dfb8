"""Many studies, several at once, on this machine or on a cluster."""

from collections import Counter
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from joblib import cpu_count
from rich.progress import MofNCompleteColumn, Progress

from ...operators.domain.case import Request
from ...operators.domain.errors import UsageError
from ...operators.domain.result import Result
from .journal import open_journal
from .plan import Plan
from .pool import AnalyserPool, WorkerLostError, recipe
from .results import record_failure
from .summary import SUMMARY_FILE, write_summary

if TYPE_CHECKING:
    from .cluster import ClusterPool

USUAL_STUDY_BYTES = 2**30


def run_archive(requests: Sequence[Request], output: Path, plan: Plan) -> Counter[str]:
    """How many studies ended in each status. The requests differ only in their files."""
    console = plan.console()
    counts: Counter[str] = Counter()
    with _pool(plan, len(requests)) as pool:
        made_by = pool.call(
            recipe, requests[0]
        )  # A bad model stops the run here, before anything is written.
        with open_journal(output) as journal:
            pending: dict[str, Request] = {}
            for request in requests:
                if result := journal.current_result(request, made_by):
                    counts[result.status] += 1
                else:
                    pending[request.files.uid] = request
            if counts:
                console.print(f"{counts.total()} of {len(requests)} studies have a current result already.")
            bar = Progress(
                *Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True
            )
            task = bar.add_task("Studies", total=len(requests), completed=counts.total())
            try:
                with bar, closing(_results(pool, list(pending.values()), output)) as results:
                    for result in results:
                        journal.record(pending.pop(result.study_uid), made_by, result)
                        counts[result.status] += 1
                        bar.advance(task)
                        outcome = f"{result.status}: {result.reason}" if result.reason else result.status
                        console.print(f"[{counts.total()}/{len(requests)}] {result.study_uid} {outcome}")
            finally:
                write_summary(output, pending)
    ok, skipped, failed = counts["ok"], counts["skipped"], counts["failed"]
    print(f"{ok} analysed, {skipped} skipped, {failed} failed: see {SUMMARY_FILE}.")
    return counts


def _pool(plan: Plan, studies: int) -> "AnalyserPool | ClusterPool":
    if plan.scheduler is None:
        room = max(1, psutil.virtual_memory().available // USUAL_STUDY_BYTES)
        workers = min(plan.jobs or min(cpu_count(), room), studies)
        return AnalyserPool(plan.settings, plan.models, workers=workers, limits=plan.limits)
    try:
        from .cluster import ClusterPool
    except ModuleNotFoundError as error:
        raise UsageError('--scheduler needs Dask: in the checkout, run pip install ".[dask]".') from error
    return ClusterPool(plan)


def _results(
    pool: "AnalyserPool | ClusterPool", requests: Sequence[Request], output: Path
) -> Generator[Result, None, None]:
    """In the order in which they finish. It closes the pool, so that no study goes on after a stop."""

    def analysed(request: Request) -> Result:
        try:
            return pool.analyse(request, output)
        except WorkerLostError as error:
            return record_failure(request, output, str(error))

    with ThreadPoolExecutor(pool.size) as threads:
        try:
            for future in as_completed([threads.submit(analysed, request) for request in requests]):
                yield future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            pool.close()
