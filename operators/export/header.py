"""What all our objects have in common: whose they are, who made them, and that they are research."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from io import BytesIO
from typing import Any

from highdicom.sr import CodedConcept
from pydicom import DataElement, Dataset, config, dcmread
from pydicom.dataset import FileMetaDataset, validate_file_meta
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code
from pydicom.uid import UID, ExplicitVRLittleEndian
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
    for keyword, value in attributes.items():
        setattr(dataset, keyword, value)
    return dataset


def coded(code: Code) -> list[Dataset]:
    """The value of a code sequence."""
    return [CodedConcept.from_code(code)]


def preencoded(dataset: Dataset) -> Dataset:
    """A copy that is quick to save again and again: what is not changed in it stays as bytes."""
    encoded = BytesIO()
    dataset.save_as(encoded)
    encoded.seek(0)
    return dcmread(encoded)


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
            InstanceNumber=1,
            Manufacturer=MANUFACTURER,
            ManufacturerModelName=MODEL_NAME,
            SoftwareVersions=VERSION,
            **attributes,
        )
        dataset.preamble = bytes(128)
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.MediaStorageSOPClassUID = dataset.SOPClassUID
        self.identify(dataset, name)
        dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        dataset.file_meta.FileMetaInformationGroupLength = 0  # Set when it is written.
        validate_file_meta(dataset.file_meta)  # Adds the version and the implementation.
        return self.stamped(dataset)

    def identify(self, dataset: Dataset, name: str, number: int = 1) -> None:
        """Makes it an object of a series, which is marked as research."""
        dataset.SOPInstanceUID = dataset.file_meta.MediaStorageSOPInstanceUID = UID(self.uid(name, number))
        dataset.SeriesInstanceUID = self.uid(name)
        dataset.SeriesNumber, word = SERIES[name]
        dataset.SeriesDescription = f"RESEARCH {word} - {MODEL_NAME}{' (revised)' if self.replaces else ''}"

    def stamped(self, dataset: Dataset) -> Dataset:
        """With the patient, the study, the time and the series that it replaces."""
        dataset.update(self.patient_and_study)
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
