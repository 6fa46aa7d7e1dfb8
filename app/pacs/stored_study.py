"""A study as Orthanc's index has it at one moment. Nothing here reads an image."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydicom import DataElement, Dataset
from pydicom.config import IGNORE
from pydicom.datadict import dictionary_VR, tag_for_keyword

from ...operators.domain.key import digest
from ...operators.domain.own_objects import is_ours
from .client import Orthanc

TEXT_VRS = {"CS", "DA", "LO", "PN", "SH", "TM", "UI"}


@dataclass(frozen=True)
class StoredSeries:
    id: str
    uid: str
    header: Dataset  # The indexed tags of the patient, the study and the series.
    count: int


@dataclass(frozen=True)
class StoredImage:
    id: str
    file: str  # Unlike `id`, it changes when the image is overwritten, or deleted and sent again.
    size: int


@dataclass(frozen=True, eq=False)
class StoredStudy:
    orthanc: Orthanc
    id: str
    uid: str
    stable: bool
    header: Dataset  # The indexed tags of the patient and the study.
    series: tuple[StoredSeries, ...]

    @classmethod
    def read(cls, orthanc: Orthanc, study_id: str) -> Self | None:
        """None if the study is not in Orthanc."""
        members = orthanc.find(f"/studies/{study_id}/series")
        study = orthanc.find(f"/studies/{study_id}")
        if not study or not members:
            return None
        tags = study["PatientMainDicomTags"] | study["MainDicomTags"]
        series = tuple(
            StoredSeries(
                id=member["ID"],
                uid=member["MainDicomTags"]["SeriesInstanceUID"],
                header=_header(tags | member["MainDicomTags"]),
                count=len(member["Instances"]),
            )
            for member in members
        )
        return cls(orthanc, study_id, tags["StudyInstanceUID"], study["IsStable"], _header(tags), series)

    @cached_property
    def results(self) -> list[StoredSeries]:
        """The series that this software made."""
        return [series for series in self.series if is_ours(series.header)]

    @cached_property
    def sources(self) -> list[StoredSeries]:
        return [
            series
            for series in self.series
            if series.header.get("Modality") == "MR" and not is_ours(series.header)
        ]

    @cached_property
    def images(self) -> list[StoredImage]:
        """The instances of `sources`."""
        wanted = {series.id for series in self.sources}
        return [
            StoredImage(instance["ID"], instance["FileUuid"], instance["FileSize"])
            for instance in self.orthanc.find(f"/studies/{self.id}/instances") or []
            if instance["ParentSeries"] in wanted
        ]

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the MR images and with nothing else, so our own results never start a run."""
        return digest(sorted(image.file for image in self.images))

    def holds(self, counts: Mapping[str, int]) -> bool:
        """Whether each of these series, by UID, has that many instances."""
        present = {series.uid: series.count for series in self.series}
        return all(present.get(uid, 0) >= count for uid, count in counts.items())

    def has_changed(self) -> bool:
        now = self.read(self.orthanc, self.id)
        return now is None or now.fingerprint != self.fingerprint


def _header(tags: Mapping[str, Any]) -> Dataset:
    """Unvalidated, since pydicom's warning about a value quotes it."""
    header = Dataset()
    for keyword, value in tags.items():
        if (tag := tag_for_keyword(keyword)) and (vr := dictionary_VR(tag)) in TEXT_VRS:
            header.add(DataElement(tag, vr, value, validation_mode=IGNORE))
    return header
