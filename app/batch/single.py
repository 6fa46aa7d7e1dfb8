"""One study, analysed in this process while a person watches."""

from pathlib import Path

from rich.console import Console

from ...operators.domain.case import Request
from ...operators.domain.result import Result
from ..analyser import Analyser
from ..lesion_table import print_result
from ..settings import Settings
from .results import remove_partial


def run_study(
    request: Request, output: Path, settings: Settings | None = None, models: Path | None = None
) -> Result:
    """Shows each stage as it starts, and closes with the table of lesions."""
    analyser = Analyser(settings, models)
    remove_partial(output, request.files.uid)
    with Console(stderr=True).status("Starting") as status:
        result = analyser.analyse(request, output, lambda stage: status.update(f"Stage: {stage}"))
    print_result(result)
    return result
