"""The temporary copies of studies. They are fetched while a study arrives, so that its run starts at once."""

import shutil
from contextlib import suppress
from pathlib import Path

from ...operators.domain.errors import DataError
from .client import RefusedError
from .stored_study import StoredStudy

MAX_STUDY_GB = 8


class Downloads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def fetch(self, study: StoredStudy) -> list[Path]:
        """The study's MR images. Only those not yet here are downloaded."""
        size_gb = sum(image.size for image in study.images) / 1e9
        if size_gb > MAX_STUDY_GB:
            raise DataError(
                f"The study has {size_gb:.1f} GB of MR images, past the limit of {MAX_STUDY_GB} GB."
            )
        folder = self._private(study.id, "images")
        paths = {folder / f"{image.file}.dcm": image for image in study.images}
        for path, image in paths.items():
            if not path.exists() or path.stat().st_size != image.size:
                path.write_bytes(study.orthanc.call("GET", f"/instances/{image.id}/file").content)
        return list(paths)

    def prefetch(self, study: StoredStudy) -> None:
        """What goes wrong here, `fetch` meets again once the study is stable."""
        with suppress(DataError, RefusedError):
            self.fetch(study)

    def output(self, study_id: str) -> Path:
        """An empty folder for the study's results."""
        shutil.rmtree(self._folder / study_id / "output", ignore_errors=True)
        return self._private(study_id, "output")

    def remove(self, study_id: str = "") -> None:
        """One study's files, or all."""
        shutil.rmtree(self._folder / study_id, ignore_errors=True)

    def _private(self, *parts: str) -> Path:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        folder = self._folder.joinpath(*parts)
        folder.mkdir(parents=True, exist_ok=True)
        return folder
