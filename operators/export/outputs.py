"""Writes the outputs that the settings ask for."""

from ..domain.case import Measured
from .header import Header
from .options import ExportOptions
from .parametric_map import parametric_map
from .segmentation import segmentation
from .segments import segments_of
from .source import Source


def write_outputs(case: Measured, options: ExportOptions) -> None:
    source = Source(case.inputs)
    header = Header(source.first, case.key, case.request.replaces)
    segments = segments_of(case)
    if options.segmentation:
        segmentation(case, segments, header, source).save_as(case.folder / "segmentation.dcm")
    if options.probability_map:
        parametric_map("probability", case.probability, "", header, source).save_as(
            case.folder / "probability.dcm"
        )
