"""Analyses studies with one set of models and settings. Every way in uses it."""

import errno
import hashlib
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from ..operators.domain.case import Case, Classified, Mapped, Measured, Request, Selected
from ..operators.domain.errors import CadError, ModelError, NotApplicableError, UsageError
from ..operators.domain.key import digest
from ..operators.domain.operator import Trace
from ..operators.domain.result import Result
from ..operators.domain.version import VERSION
from .graph import ANALYSIS, PREPARATION, ProstateCadApplication, Stages
from .models import KINDS, model_folder, model_version
from .output_folder import RESULT_FILE, whole_folder
from .settings import Settings

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SOURCE_FOLDERS = tuple(str(Path(__file__).parents[1] / name) for name in ("app", "operators"))


def _silent(stage: str) -> None:
    pass


class Analyser:
    """`models` is a folder that `train` wrote. Models stay loaded from one study to the next."""

    def __init__(self, settings: Settings | None = None, models: Path | None = None) -> None:
        self.settings = settings or Settings()
        self.models = {kind: model_folder(kind, models) for kind in KINDS}
        self.versions = {"software": VERSION} | {kind: model_version(self.models[kind]) for kind in KINDS}

    def recipe(self, request: Request) -> str:
        """A digest of all that decides the result, apart from the images."""
        mask = request.gland_mask and hashlib.sha256(request.gland_mask.read_bytes()).hexdigest()
        return digest([self.versions, self.settings.model_dump(mode="json"), mask, request.psa_ng_ml])

    def analyse(self, request: Request, output: Path, on_stage: Callable[[str], None] = _silent) -> Result:
        """Writes `output/<StudyInstanceUID>/`, whole or not at all.

        A bad study gives a result that says why. What is no fault of the study raises a `CadError`: a wrong
        call, a damaged model, or an output folder that is full or cannot be written.
        """
        with whole_folder(output / request.files.uid) as folder:
            trace = self._trace(request, folder, on_stage)
            try:
                self._run(ANALYSIS, trace)
                outcome = dict(cast(Measured, trace.case).findings) | {"status": "ok"}
            except (UsageError, ModelError):
                raise
            except Exception as error:
                _raise_if_out_of_room(error)
                for path in folder.iterdir():
                    path.unlink()
                status = "skipped" if isinstance(error, NotApplicableError) else "failed"
                outcome = {"status": status, "reason": _reason(error)}
            files = sorted(path.name for path in folder.iterdir())
            result = Result.model_validate(_provenance(trace) | outcome | {"files": files})
            (folder / RESULT_FILE).write_text(result.model_dump_json(indent=2) + "\n", encoding="utf-8")
        return result

    def prepared(self, request: Request) -> Mapped:
        """The gland and the registered maps, as the classifier gets them. Nothing is written."""
        trace = self._trace(request, Path(), _silent)
        self._run(PREPARATION, trace)
        return cast(Mapped, trace.case)

    def _trace(self, request: Request, folder: Path, on_stage: Callable[[str], None]) -> Trace:
        case = Case(request=request, folder=folder, recipe=self.recipe(request), versions=self.versions)
        return Trace(case, on_stage)

    def _run(self, stages: Stages, trace: Trace) -> None:
        ProstateCadApplication(stages, trace, self.settings, self.models).run_to_the_end()


def _raise_if_out_of_room(error: BaseException | None) -> None:
    """pydicom wraps the system's error in another, which has no `errno`."""
    while error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise error
        error = error.__cause__


def _provenance(trace: Trace) -> dict[str, Any]:
    """What is known of how the result was made, however far the study got."""
    case = trace.case
    known: dict[str, Any] = {
        "study_uid": case.request.files.uid,
        "versions": case.versions,
        "quality": {name: float(f"{value:.4g}") for name, value in case.quality.items()},
        "warnings": case.warnings,
        "timings_s": trace.timings_s,
    }
    if isinstance(case, Selected):
        known |= {"key": case.key, "series": case.inputs.series}
    if isinstance(case, Mapped):
        known["methods"] = {name: made.method for name, made in case.maps.items()}
    if isinstance(case, Classified):
        known["parameters"] = case.parameters
    return known


def _reason(error: Exception) -> str:
    if isinstance(error, CadError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The study needs more memory than there is."
    # The message of a foreign error may quote a header, so only its place is given.
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if frame.filename.startswith(SOURCE_FOLDERS)]
    place = f"{'/'.join(Path(ours[-1].filename).parts[-2:])}, line {ours[-1].lineno}"
    return f"The software failed with {type(error).__name__} in {place}; please report this."
