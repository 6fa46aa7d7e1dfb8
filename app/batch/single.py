"""One study, analysed in this process while a person watches."""

from pathlib import Path

from ...operators.domain.case import Request
from ...operators.domain.result import Result
from ..analyser import Analyser
from ..lesion_table import print_result
from .plan import Plan
from .results import remove_partial


def run_study(request: Request, output: Path, plan: Plan) -> Result:
    """Shows each stage as it starts, and closes with the table of lesions."""
    analyser = Analyser(plan.settings, plan.models)
    remove_partial(output, request.files.uid)
    with plan.console().status("Starting") as status:
        result = analyser.analyse(request, output, lambda stage: status.update(f"Stage: {stage}"))
    print_result(result)
    return result
