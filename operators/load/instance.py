"""From a file to an `Instance`."""

from typing import NamedTuple

from pydicom.uid import DeflatedExplicitVRLittleEndian

from ..domain.own_objects import MANUFACTURER
from ..domain.study import Instance
from .files import File
from .frames import read_frames
from .part10 import IDENTITY_TAGS, PIXEL_KEYWORDS, UNDEFINED_LENGTH, Parsed, parse_file
from .stored import Stored

MR_IMAGE_CLASSES = tuple(f"1.2.840.10008.5.1.4.1.1.{end}" for end in ("4", "4.1", "4.4"))
STUDY_TEXTS = (
    "StudyDescription",
    "RequestedProcedureDescription",
    "PerformedProcedureStepDescription",
    "ProtocolName",
)
TESLA = (0.05, 12.0)
GAUSS_PER_TESLA = 10_000


class Identity(NamedTuple):
    study_uid: str
    patient: str
    own: bool
    damaged: bool


def read_instance(file: File) -> Instance | None:
    """A file that is not DICOM gives None."""
    parsed = parse_file(file)
    return parsed and _instance(parsed, file)


def read_identity(file: File) -> Identity | None:
    """Only whose the object is, from the start of its header."""
    parsed = parse_file(file, IDENTITY_TAGS)
    return parsed and _identity(parsed)


def _identity(parsed: Parsed) -> Identity:
    text = parsed.header.text
    uid = text("StudyInstanceUID")
    # A file that is cut between two elements shows it only by what it lacks.
    unfinished = not uid and (text("SOPClassUID") or text("MediaStorageSOPClassUID")) in MR_IMAGE_CLASSES
    patient = text("PatientID") or text("PatientName")
    return Identity(uid, patient, text("Manufacturer") == MANUFACTURER, parsed.damaged or unfinished)


def _instance(parsed: Parsed, file: File) -> Instance:
    header, has_pixels = parsed.header, parsed.next_tag in PIXEL_KEYWORDS
    measurable = parsed.length != UNDEFINED_LENGTH and parsed.syntax != DeflatedExplicitVRLittleEndian
    short = measurable and parsed.offset > 0 and parsed.offset + parsed.length > file.size
    identity = _identity(parsed)
    emptied = (None,) if header.text("SOPClassUID") in MR_IMAGE_CLASSES and not identity.damaged else ()
    return Instance(
        source=Stored.of(file, parsed),
        folder=file.folder,
        size_bytes=file.size,
        damaged=identity.damaged or short,
        uid=header.text("SOPInstanceUID") or header.text("MediaStorageSOPInstanceUID"),
        number=header.integer("InstanceNumber"),
        sop_class=header.text("SOPClassUID"),
        study_uid=identity.study_uid,
        patient=identity.patient,
        own=identity.own,
        study_description=" ".join(filter(None, map(header.text, STUDY_TEXTS))),
        sex=header.text("PatientSex"),
        series_uid=header.text("SeriesInstanceUID"),
        series_number=header.integer("SeriesNumber"),
        description=header.text("SeriesDescription") or header.text("ProtocolName"),
        modality=header.text("Modality").upper(),
        body_part=header.text("BodyPartExamined"),
        frame_of_reference=header.text("FrameOfReferenceUID"),
        field_strength_t=_tesla(header.number("MagneticFieldStrength") or 0),
        frames=read_frames(header) if has_pixels else emptied,
    )


def _tesla(value: float) -> float | None:
    """Older GE scanners give gauss."""
    return next((t for t in (value, value / GAUSS_PER_TESLA) if TESLA[0] <= t <= TESLA[1]), None)
