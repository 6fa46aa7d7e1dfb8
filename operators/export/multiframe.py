"""What the SEG and the Parametric Maps share."""

from pydicom import Dataset

from .header import Header
from .source import Source


def tied_to_study(dataset: Dataset, header: Header, source: Source) -> Dataset:
    """An object made from stand-ins, with the real images, patient and study in their place."""
    source.relink(dataset)
    organisation = header.uid(
        "dimensions", dataset.SOPClassUID, dataset.Rows, dataset.Columns, dataset.NumberOfFrames
    )
    for dimension in (*dataset.DimensionOrganizationSequence, *dataset.DimensionIndexSequence):
        dimension.DimensionOrganizationUID = organisation
    dataset.BodyPartExamined = "PROSTATE"  # Without it, dciodvfy wants a laterality.
    return header.stamped(dataset)
