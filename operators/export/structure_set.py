"""The RT Structure Set of the gland and the lesions, for research with fusion biopsy systems."""

import numpy as np
from pydicom import DataElement, Dataset
from pydicom.uid import ImplicitVRLittleEndian, RTStructureSetStorage

from ..domain.result import NOTICE
from .header import Header, item
from .segments import COLOURS, Kind, Segment
from .source import Source

STUDY_CLASS = "1.2.840.10008.3.1.2.3.1"  # Retired, but what planning systems expect a study to be called.
# A lesion is only suspected, so it is no tumour volume.
INTERPRETED_AS: dict[Kind, str | None] = {"gland": "ORGAN", "lesion": None, "not assessed": None}


def structure_set(segments: list[Segment], header: Header, source: Source) -> Dataset:
    """A region has the number of its segment in the SEG."""
    regions = [segment for segment in segments if segment.kind in INTERPRETED_AS]
    series = item(
        SeriesInstanceUID=source.first.SeriesInstanceUID,
        ContourImageSequence=[source.reference(index) for index in range(len(source.inputs.t2w_frames))],
    )
    study = item(
        ReferencedSOPClassUID=STUDY_CLASS,
        ReferencedSOPInstanceUID=source.first.StudyInstanceUID,
        RTReferencedSeriesSequence=[series],
    )
    dataset = header.new(
        "structures",
        RTStructureSetStorage,
        Modality="RTSTRUCT",
        OperatorsName=None,
        FrameOfReferenceUID=source.frame_of_reference,
        PositionReferenceIndicator=None,
        StructureSetLabel="RESEARCH CAD",
        StructureSetName=NOTICE,
        StructureSetDate=f"{header.created:%Y%m%d}",
        StructureSetTime=f"{header.created:%H%M%S}",
        ApprovalStatus="UNAPPROVED",
        ReferencedFrameOfReferenceSequence=[
            item(FrameOfReferenceUID=source.frame_of_reference, RTReferencedStudySequence=[study])
        ],
        StructureSetROISequence=[_region(segment, source) for segment in regions],
        ROIContourSequence=[_contours(segment, source) for segment in regions],
        RTROIObservationsSequence=[_observation(segment) for segment in regions],
    )
    dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian  # Explicit VR caps a contour at 64 kB.
    return dataset


def _region(segment: Segment, source: Source) -> Dataset:
    return item(
        ROINumber=segment.number,
        ROIName=segment.label,
        ROIVolume=f"{segment.mask.volume_ml:.3f}",
        ROIGenerationAlgorithm="MANUAL" if segment.given else "AUTOMATIC",
        ReferencedFrameOfReferenceUID=source.frame_of_reference,
    )


def _contours(segment: Segment, source: Source) -> Dataset:
    return item(
        ReferencedROINumber=segment.number,
        ROIDisplayColor=list(COLOURS[segment.kind]),
        ContourSequence=[
            _contour(corners, source.reference(index))
            for index, polygons in segment.contours.items()
            for corners in polygons
        ],
    )


def _contour(corners: np.ndarray, image: Dataset) -> Dataset:
    contour = item(
        ContourImageSequence=[image], ContourGeometricType="CLOSED_PLANAR", NumberOfContourPoints=len(corners)
    )
    text = "\\".join(f"{value:.4f}" for value in corners.ravel().tolist())
    contour.add(DataElement("ContourData", "DS", text, already_converted=True))  # Not an object a number.
    return contour


def _observation(segment: Segment) -> Dataset:
    return item(
        ObservationNumber=segment.number,
        ReferencedROINumber=segment.number,
        RTROIInterpretedType=INTERPRETED_AS[segment.kind],
        ROIInterpreter=None,
    )
