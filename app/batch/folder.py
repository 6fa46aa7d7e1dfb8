"""What `run` does: finds the studies, and analyses one in this process or many in others."""

import signal
from collections.abc import Mapping
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from ...operators.domain.case import Request
from ...operators.domain.errors import UsageError
from ...operators.domain.study import StudyFiles
from ...operators.load.find import find_studies
from .limits import Limits
from .plan import Plan


def run_folder(
    source: Path,
    output: Path,
    plan: Plan | None = None,
    *,
    gland_mask: Path | None = None,
    psa_ng_ml: float | None = None,
    chosen_series: Mapping[str, str] | None = None,
) -> bool:
    """True if at least one study was analysed and none failed."""
    plan = plan or Plan()
    source, output = source.resolve(), output.resolve()
    studies = _found_while_starting(source, plan)
    if len(studies) > 1 and (gland_mask or psa_ng_ml is not None or chosen_series):
        raise UsageError(f"--gland, --psa and --series describe one study, and the input has {len(studies)}.")
    requests = [
        Request(
            files=files,
            gland_mask=gland_mask and gland_mask.resolve(),
            psa_ng_ml=psa_ng_ml,
            chosen_series=chosen_series or {},
        )
        for files in studies
    ]
    # Only another process can be held to a limit.
    if len(requests) == 1 and plan.scheduler is None and plan.limits == Limits():
        from .single import run_study

        return run_study(requests[0], output, plan).status == "ok"

    from .archive import run_archive

    counts = run_archive(requests, output, plan)
    return counts["ok"] > 0 and counts["failed"] == 0


def _found_while_starting(source: Path, plan: Plan) -> list[StudyFiles]:
    """A second process reads the headers while this one imports the graph."""
    with (
        get_context("fork").Pool(1, _leave_signals_to_the_parent) as pool,
        plan.console().status("Looking for studies"),
    ):
        search = pool.apply_async(find_studies, [source])
        import_module("..analyser", __package__)
        return search.get()


def _leave_signals_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
