"""The SEG: binary, uncompressed, and with a frame for every T2w slice, which is what viewers draw right."""

import highdicom as hd
import numpy as np
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from ..domain.result import NOTICE
from ..domain.version import VERSION
from .header import MODEL_NAME, PRIVATE_SCHEME, Header
from .multiframe import stand_ins, tied_to_study
from .segments import COLOURS, Kind, Segment
from .source import Source

ANATOMY = codes.SCT.AnatomicalStructure
CODES: dict[Kind, tuple[Code, Code]] = {  # Category and type.
    "gland": (ANATOMY, codes.SCT.Prostate),
    "peripheral": (ANATOMY, codes.SCT.PeripheralZoneOfTheProstate),
    "central": (ANATOMY, codes.SCT.TransitionZoneOfTheProstate),
    "lesion": (codes.SCT.MorphologicallyAbnormalStructure, codes.SCT.Lesion),
    "not assessed": (
        codes.SCT.SpatialAndRelationalConcept,
        Code("NOTASSESSED", PRIVATE_SCHEME, "Not assessed"),
    ),
}


def segmentation(segments: list[Segment], header: Header, source: Source) -> Dataset:
    grid = source.inputs.t2w.grid
    dataset = hd.seg.Segmentation(
        source_images=stand_ins(grid, source),
        pixel_array=np.ones((grid.shape[0], 1, 1, len(segments)), bool),
        segmentation_type="BINARY",
        segment_descriptions=[_description(segment, header) for segment in segments],
        omit_empty_frames=False,
        content_label="RESEARCH",
        content_description=NOTICE,
        **header.arguments("segmentation"),
    )
    dataset.PixelData = np.packbits([segment.mask.array for segment in segments], bitorder="little").tobytes()
    header.identify(dataset, "segmentation")
    return tied_to_study(dataset, grid, header, source)


def _description(segment: Segment, header: Header) -> hd.seg.SegmentDescription:
    category, kind = CODES[segment.kind]
    algorithm = hd.AlgorithmIdentificationSequence(MODEL_NAME, codes.DCM.ArtificialIntelligence, VERSION)
    return hd.seg.SegmentDescription(
        segment_number=segment.number,
        segment_label=segment.label,
        segmented_property_category=category,
        segmented_property_type=kind,
        algorithm_type="MANUAL" if segment.given else "AUTOMATIC",
        algorithm_identification=None if segment.given else algorithm,
        tracking_id=segment.label,
        tracking_uid=header.uid("segment", segment.label),
        display_color=hd.color.CIELabColor.from_rgb(*COLOURS[segment.kind]),
    )
