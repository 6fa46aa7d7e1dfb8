"""What all our objects have in common: whose they are, who made them, and that they are research."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from highdicom.sr import CodedConcept
from pydicom import DataElement, Dataset, config
from pydicom.dataset import FileMetaDataset, validate_file_meta
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code
from pydicom.uid import ExplicitVRLittleEndian
from pydicom.valuerep import validate_value

from ..domain.own_objects import MANUFACTURER
from ..domain.version import VERSION
from .series import SERIES, derived_uid, series_uids

MODEL_NAME = "Prostate CAD"
PRIVATE_SCHEME = "99PROSTATECAD"
# The standard wants these even when they are empty, and anonymisers often remove them.
REQUIRED = (
    *("PatientName", "PatientID", "PatientBirthDate", "PatientSex"),
    *("StudyDate", "StudyTime", "StudyID", "AccessionNumber", "ReferringPhysicianName"),
)
OPTIONAL = (
    *("SpecificCharacterSet", "IssuerOfPatientID", "IssuerOfPatientIDQualifiersSequence"),
    *("PatientAge", "PatientSize", "PatientWeight", "StudyDescription", "IssuerOfAccessionNumberSequence"),
    *("PatientIdentityRemoved", "DeidentificationMethod", "DeidentificationMethodCodeSequence"),
)


def item(**attributes: Any) -> Dataset:
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


def coded(code: Code) -> list[Dataset]:
    """The value of a code sequence."""
    return [CodedConcept.from_code(code)]


@dataclass(frozen=True, eq=False)
class Header:
    """`source` is any header of the study. Our own text is ASCII, so its character set can be kept."""

    source: Dataset
    key: str
    earlier_series: tuple[str, ...] = ()
    created: datetime = field(default_factory=datetime.now)

    @cached_property
    def replaces(self) -> list[str]:
        """A repeat of this very job is no earlier result."""
        return sorted(set(self.earlier_series) - series_uids(self.key))

    def uid(self, *parts: object) -> str:
        return derived_uid(self.key, *parts)

    def arguments(self, name: str) -> dict[str, Any]:
        """Those that highdicom's constructors share, for the one object of a series."""
        return {
            "series_instance_uid": self.uid(name),
            "series_number": SERIES[name][0],
            "sop_instance_uid": self.uid(name, 1),
            "instance_number": 1,
            "manufacturer": MANUFACTURER,
            "manufacturer_model_name": MODEL_NAME,
            "software_versions": VERSION,
            "device_serial_number": "1",
        }

    def new(self, name: str, sop_class: str, **attributes: Any) -> Dataset:
        """The first object of a series, for the classes that highdicom does not make."""
        dataset = item(
            SOPClassUID=sop_class,
            SOPInstanceUID=self.uid(name, 1),
            SeriesInstanceUID=self.uid(name),
            SeriesNumber=SERIES[name][0],
            InstanceNumber=1,
            Manufacturer=MANUFACTURER,
            ManufacturerModelName=MODEL_NAME,
            SoftwareVersions=VERSION,
            **attributes,
        )
        dataset.preamble = bytes(128)
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.MediaStorageSOPClassUID = dataset.SOPClassUID
        dataset.file_meta.MediaStorageSOPInstanceUID = dataset.SOPInstanceUID
        dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        dataset.file_meta.FileMetaInformationGroupLength = 0  # Set when it is written.
        validate_file_meta(dataset.file_meta)  # Adds the version and the implementation.
        return self.stamped(name, dataset)

    def stamped(self, name: str, dataset: Dataset) -> Dataset:
        """With the patient, the study, the time, the research mark and the series that it replaces."""
        dataset.update(self.patient_and_study)
        revised = " (revised)" if self.replaces else ""
        dataset.SeriesDescription = f"RESEARCH {SERIES[name][1]} - {MODEL_NAME}{revised}"
        for prefix in ("InstanceCreation", "Series", *["Content"] * ("ContentDate" in dataset)):
            setattr(dataset, f"{prefix}Date", f"{self.created:%Y%m%d}")
            setattr(dataset, f"{prefix}Time", f"{self.created:%H%M%S}")
        if self.replaces:
            dataset.RelatedSeriesSequence = [
                item(
                    StudyInstanceUID=self.source.StudyInstanceUID,
                    SeriesInstanceUID=uid,
                    PurposeOfReferenceCodeSequence=coded(codes.DCM.ReplacedReport),
                )
                for uid in self.replaces
            ]
        return dataset

    @cached_property
    def patient_and_study(self) -> Dataset:
        shared = item(**dict.fromkeys(REQUIRED))
        for keyword in ("StudyInstanceUID", *REQUIRED, *OPTIONAL):
            if keyword in self.source and _is_sound(self.source[keyword]):
                shared.add(self.source[keyword])
        if not {"DeidentificationMethod", "DeidentificationMethodCodeSequence"} & set(shared.dir()):
            shared.pop("PatientIdentityRemoved", None)  # It may not stand without its method.
        if "SpecificCharacterSet" not in shared and not all(str(e.value).isascii() for e in shared.iterall()):
            shared.SpecificCharacterSet = "ISO_IR 192"
        return shared


def _is_sound(element: DataElement) -> bool:
    """Names and identifiers are kept as they stand, since archives match on them. A bad date is not."""
    if element.is_empty:
        return False
    if element.keyword == "PatientSex":
        return element.value in ("M", "F", "O")
    try:
        if element.VR in ("DA", "TM", "AS", "DS"):
            validate_value(element.VR, str(element.value), config.RAISE)
    except ValueError:
        return False
    return True
