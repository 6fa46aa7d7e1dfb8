"""What the SEG and the Parametric Maps share."""

from pydicom import Dataset
from pydicom.sr.codedict import codes

from .header import Header, coded, item
from .source import Source


def finished(name: str, dataset: Dataset, header: Header, source: Source) -> Dataset:
    """An object that highdicom made from stand-ins, tied to the real study."""
    source.relink(dataset)
    for dimension in (*dataset.DimensionOrganizationSequence, *dataset.DimensionIndexSequence):
        dimension.DimensionOrganizationUID = header.uid(name, "dimensions")
    # dciodvfy wants a laterality unless it knows the body part, and dcmqi reads no map without its anatomy.
    dataset.BodyPartExamined = "PROSTATE"
    if name != "segmentation":
        anatomy = item(AnatomicRegionSequence=coded(codes.SCT.Prostate), FrameLaterality="U")
        dataset.SharedFunctionalGroupsSequence[0].FrameAnatomySequence = [anatomy]
    return header.stamped(name, dataset)
