"""From a study in Orthanc to the files that are to be stored beside it."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...operators.domain.case import Request
from ...operators.domain.errors import DataError
from ...operators.domain.key import digest
from ...operators.domain.study import StudyFiles
from ...operators.select.organ import names_prostate
from ..batch.pool import AnalyserPool
from ..settings import Settings
from .downloads import Downloads
from .jobs import State
from .monitor import ANALYSIS_SECONDS
from .result_sets import ResultSets
from .stored_study import StoredStudy

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    state: State
    reason: str | None = None
    key: str | None = None
    files: Sequence[Path] = ()


@dataclass
class Analysis:
    pool: AnalyserPool
    settings: Settings
    downloads: Downloads
    result_sets: ResultSets

    def is_prostate(self, study: StoredStudy) -> bool:
        return names_prostate([series.header for series in study.sources], self.settings.select)

    def run(self, study: StoredStudy) -> Outcome:
        try:
            files = StudyFiles.of_paths(study.uid, self.downloads.fetch(study))
        except DataError as error:
            return self.not_analysed(study, str(error))
        request = Request(files=files, replaces=tuple(sorted(series.uid for series in study.results)))
        output, start = self.downloads.output(study.id), time.monotonic()
        result = self.pool.analyse(
            request, output, lambda stage: log.debug("%s: stage %s.", study.uid, stage)
        )
        ANALYSIS_SECONDS.labels(result.status).observe(time.monotonic() - start)
        if result.status == "ok":
            return Outcome(State.DONE, key=result.key, files=sorted(output.glob("*/*.dcm")))
        if result.status == "skipped" and not self.is_prostate(study):  # Somebody asked for another organ.
            return Outcome(State.SKIPPED, result.reason)
        return self.not_analysed(study, result.reason or "")

    def not_analysed(self, study: StoredStudy, reason: str) -> Outcome:
        """Made from Orthanc's index, since the study's files may be the very trouble."""
        from ...operators.export.not_analysed import not_analysed_image

        earlier = {series.uid for series in study.results}
        key = digest(
            ["not analysed", study.uid, reason, sorted(earlier - self.result_sets.notices(study.id))]
        )
        path = self.downloads.output(study.id) / "not-analysed.dcm"
        not_analysed_image(study.header, reason, key, tuple(sorted(earlier))).save_as(path)
        return Outcome(State.FAILED, reason, key, [path])
