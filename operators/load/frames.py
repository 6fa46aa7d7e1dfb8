"""Each image of a DICOM object, classic or enhanced, in one vocabulary."""

import math
import re
from functools import lru_cache

from ..domain.study import Frame, Plane, Scaling, Timing
from . import vendor
from .header import Header

UNIT_VECTOR_TOLERANCE = 0.01
PIXEL_MM = (0.01, 100.0)
MAX_POSITION_MM = 10_000
TIME = re.compile(r"([01]\d|2[0-3]):?([0-5]\d):?([0-6]\d(?:\.\d+)?)")
SINGLE_SHOT = re.compile(r"^\*?h2d|haste|ssfse|ssh", re.IGNORECASE)
ECHO_PLANAR = re.compile(r"^\*?(ep|re)_b|^\*?ep(se|2d|i)|epi2d|^dwi", re.IGNORECASE)
ENHANCED_TECHNIQUES = (
    ("EchoPulseSequence", "SPIN", "SE"),
    ("EchoPulseSequence", "GRADIENT", "GR"),
    ("EchoPlanarPulseSequence", "YES", "EP"),
    ("InversionRecovery", "YES", "IR"),
    ("SpectrallySelectedSuppression", "FAT", "FS"),
    ("MRAcquisitionType", "3D", "3D"),
)
# Where both give a value, the later one counts.
FUNCTIONAL_GROUPS = (
    "UnassignedSharedConvertedAttributesSequence",
    "UnassignedPerFrameConvertedAttributesSequence",
    vendor.PHILIPS_FRAME,
    vendor.SIEMENS_FRAME,
    "TemporalPositionSequence",
    "PixelMeasuresSequence",
    "PlanePositionSequence",
    "PlaneOrientationSequence",
    "FrameContentSequence",
    "PixelValueTransformationSequence",
    "MRImageFrameTypeSequence",
    "ParametricMapFrameTypeSequence",
    "MRTimingAndRelatedParametersSequence",
    "MRModifierSequence",
    "MREchoSequence",
    "MRDiffusionSequence",
)


def read_frames(header: Header) -> tuple[Frame | None, ...]:
    count = header.integer("NumberOfFrames") or 1
    groups = header.items("PerFrameFunctionalGroupsSequence")
    if not groups and count != 1:
        return (None,)
    shared = _flattened(header, header.items("SharedFunctionalGroupsSequence"))
    if not groups:
        return (_frame(shared),)
    return tuple(_frame(_flattened(shared, [group])) for group in groups) if len(groups) == count else (None,)


def _flattened(header: Header, groups: list[Header]) -> Header:
    """The header with the values of functional groups at its top level, as in a classic image."""
    if not groups:
        return header
    flat = Header(header.elements | groups[0].elements)
    for name in FUNCTIONAL_GROUPS:
        for item in groups[0].items(name)[:1]:
            flat.elements |= item.elements
            for direction in item.items("DiffusionGradientDirectionSequence")[:1]:
                flat.elements |= direction.elements
    return flat


def _frame(header: Header) -> Frame | None:
    shape = header.integer("Rows") or 0, header.integer("Columns") or 0
    plane = _plane(header.numbers("ImageOrientationPatient"), header.numbers("PixelSpacing"), shape)
    position = header.numbers("ImagePositionPatient")
    placed = len(position) == 3 and max(map(abs, position)) < MAX_POSITION_MM
    grey = header.integer("SamplesPerPixel") in (None, 1) and "PALETTE" not in header.text(
        "PhotometricInterpretation"
    )
    if not (plane and placed and grey):
        return None
    image_type = _image_type(header)
    name = header.text("PulseSequenceName") or header.text("SequenceName")
    name = name or header.text(vendor.GE_SEQUENCE) or header.text(vendor.PHILIPS_SEQUENCE)
    technique = _technique(header, name)
    b = vendor.b_value(header, name, diffusion="EP" in technique or "DIFFUSION" in image_type)
    if (
        b
        and header.text("Manufacturer").startswith("GE")
        and technique & {"SE", "GR"}
        and "EP" not in technique
    ):
        b = None  # GE leaves other settings in that element when it is not needed.
    scaling, quantity = _scaling(header)
    return Frame(
        plane=plane,
        position_mm=position,
        thickness_mm=header.number("SliceThickness"),
        slice_spacing_mm=header.number("SpacingBetweenSlices"),
        image_type=image_type,
        technique=technique,
        sequence_name=name,
        tr_ms=_positive(header.number("RepetitionTime")),
        te_ms=_positive(header.number("EffectiveEchoTime", "EchoTime")),
        flip_deg=_positive(header.number("FlipAngle")),
        b_s_mm2=b,
        direction=vendor.gradient_direction(header) if b else None,
        timing=_timing(header),
        scaling=scaling,
        quantity=quantity,
    )


def _positive(value: float | None) -> float | None:
    return value if value and value > 0 else None


@lru_cache(maxsize=256)
def _plane(cosines: tuple[float, ...], spacing_mm: tuple[float, ...], shape: tuple[int, int]) -> Plane | None:
    if len(cosines) != 6 or len(spacing_mm) != 2 or min(shape) < 1:
        return None
    along_row, down_column = cosines[:3], cosines[3:]
    skew = sum(a * b for a, b in zip(along_row, down_column, strict=True))
    off = max(abs(skew), abs(math.hypot(*along_row) - 1), abs(math.hypot(*down_column) - 1))
    sound = off < UNIT_VECTOR_TOLERANCE and all(PIXEL_MM[0] <= mm <= PIXEL_MM[1] for mm in spacing_mm)
    return Plane(cosines, spacing_mm, shape) if sound else None


def _image_type(header: Header) -> frozenset[str]:
    words = header.words("ImageType") | header.words(vendor.SIEMENS_IMAGE_TYPE)
    if own := header.words("FrameType"):  # Its terms are few, so the vendor's may say more.
        words = own | (words - {"ORIGINAL", "DERIVED"})
    component = header.text("ComplexImageComponent") or vendor.GE_COMPONENTS.get(
        header.integer(vendor.GE_COMPONENT) or 0
    )
    return words | {component} if component else words


def _technique(header: Header, sequence_name: str) -> frozenset[str]:
    found = set(header.words("ScanningSequence") & {"SE", "GR", "EP", "IR"})
    found.update(word for keyword, value, word in ENHANCED_TECHNIQUES if header.text(keyword) == value)
    if header.words("ScanOptions") & {"FS", "SFS"}:
        found.add("FS")
    if SINGLE_SHOT.search(sequence_name):
        found.add("SS")
    if ECHO_PLANAR.search(sequence_name):
        found.add("EP")
    return frozenset(found)


def _timing(header: Header) -> Timing:
    clock = (
        TIME.match(header.text("FrameAcquisitionDateTime")[8:])
        or TIME.match(header.text("FrameReferenceDateTime")[8:])
        or TIME.match(header.text("AcquisitionTime"))
        or TIME.match(header.text("AcquisitionDateTime")[8:])
    )
    trigger_ms = header.number("TriggerTime")
    return Timing(
        clock_s=int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3]) if clock else None,
        trigger_s=None if trigger_ms is None else trigger_ms / 1000,
        dynamic_s=header.number("TemporalPositionTimeOffset", vendor.PHILIPS_TIME),
        temporal_position=header.number("TemporalPositionIndex", "TemporalPositionIdentifier"),
        acquisition_number=header.number("AcquisitionNumber"),
    )


def _scaling(header: Header) -> tuple[Scaling, str]:
    """With the code of the quantity, which a real-world value mapping may give."""
    slope, intercept = header.number("RescaleSlope") or 1.0, header.number("RescaleIntercept") or 0.0
    philips_scale = header.number(vendor.PHILIPS_SCALE)
    gain = _positive(slope * philips_scale) if philips_scale else None
    unit, quantity = header.text("RescaleType"), ""
    for mapping in header.items("RealWorldValueMappingSequence")[:1]:
        codes = [_code(item, "ConceptCodeSequence") for item in mapping.items("QuantityDefinitionSequence")]
        quantity = " ".join(codes)
        real_slope = mapping.number("RealWorldValueSlope")
        if real_slope and (quantity or (slope, intercept) == (1, 0)):
            slope, intercept = real_slope, mapping.number("RealWorldValueIntercept") or 0.0
            unit = _code(mapping, "MeasurementUnitsCodeSequence")
    return Scaling(slope, intercept, gain, unit), quantity


def _code(header: Header, keyword: str) -> str:
    return next((item.text("CodeValue") for item in header.items(keyword)), "")
