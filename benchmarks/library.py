"""A study analysed by a call from Python, with the models warm."""

from collections.abc import Callable
from pathlib import Path

from .harness import Bench
from .inputs import REAL_STUDY, described


def measure(bench: Bench) -> None:
    def warm(size: str, study: Path) -> None:
        arguments = bench.study("small"), study, bench.scratch()
        bench.call("Analyser.analyse, warm", size, _warm_analysis, *arguments, note=described(study))

    for size in bench.sizes:
        warm(size, bench.study(size))
    if "usual" in bench.sizes:
        warm(REAL_STUDY, bench.real_study)


def _warm_analysis(first: Path, study: Path, output: Path) -> Callable[[], object]:
    from prostate_cad.app.analyser import Analyser
    from prostate_cad.operators.domain.case import Request
    from prostate_cad.operators.load.find import find_studies

    analyser = Analyser()

    def analyse(folder: Path) -> None:
        (files,) = find_studies(folder)
        result = analyser.analyse(Request(files=files), output)
        if result.status != "ok":
            raise SystemExit(result.reason)

    analyse(first)
    return lambda: analyse(study)
