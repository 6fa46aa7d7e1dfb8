"""What `run` does: finds the studies, and analyses one in this process or many in others."""

from collections.abc import Mapping
from pathlib import Path

from ...operators.domain.case import Request
from ...operators.domain.errors import UsageError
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
    with plan.console().status("Looking for studies"):
        studies = find_studies(source)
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
