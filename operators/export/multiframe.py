"""How highdicom is given the T2w, for the SEG and the Parametric Maps.

It takes one multi-frame object or many single frames, of one orientation to the last digit, with every
patient tag present and well formed, and it logs a name that it dislikes. So it gets a plain stand-in for each
slice, and what it makes is then tied to the real study. The stand-ins have one pixel, since it copies pixels
many times over; the caller adds the real ones.
"""

from pydicom import Dataset
from pydicom.uid import MRImageStorage

from ..domain.volume import Grid
from .header import REQUIRED, Header, item
from .source import Source, decimals, image_plane


def stand_ins(grid: Grid, source: Source) -> list[Dataset]:
    """For each slice of `grid`, which is the T2w's or a box cut from it. Its UID is the T2w slice's index."""
    first, t2w = source.first, source.inputs.t2w.grid
    start = round(float(t2w.to_index(grid.affine[:3, 3])[0]))
    shared = item(
        **dict.fromkeys(REQUIRED),
        SOPClassUID=MRImageStorage,
        Modality="MR",
        StudyInstanceUID=first.StudyInstanceUID,
        SeriesInstanceUID=first.SeriesInstanceUID,
        FrameOfReferenceUID=source.frame_of_reference,
        Rows=1,
        Columns=1,
        SpacingBetweenSlices=decimals(grid.spacing_mm)[0],
    )
    if first.get("LossyImageCompression") == "01":
        for keyword in first.dir("LossyImageCompression"):
            shared.add(first[keyword])
    whole = grid.matches(t2w)
    images = [item(SOPInstanceUID=str(start + at), **image_plane(grid, at)) for at in range(grid.shape[0])]
    for index, stand_in in enumerate(images):
        stand_in.update(shared)
        if whole and "ImagePositionPatient" in (image := source.image(index)[0]):
            # A scanner's slices may lie a little off the lattice, and viewers match frames by position.
            stand_in.ImagePositionPatient = decimals(image.ImagePositionPatient, 12)
    return images


def tied_to_study(dataset: Dataset, grid: Grid, header: Header, source: Source) -> Dataset:
    """With the real images, patient and study. Its frames run by segment, and then as `grid`'s slices do."""
    dataset.Rows, dataset.Columns = grid.shape[1:]
    _restack(dataset, grid.shape[0])
    preserved = "YES" if grid.matches(source.inputs.t2w.grid) else "NO"
    links = [_link(frame) for frame in dataset.PerFrameFunctionalGroupsSequence]
    for link in {id(link): link for link in links}.values():  # The frames of one slice share theirs.
        link.update(source.reference(int(link.ReferencedSOPInstanceUID)))
        link.SpatialLocationsPreserved = preserved
    dataset.SourceImageSequence = source.references
    dataset.ReferencedSeriesSequence[0].ReferencedInstanceSequence = source.references

    organisation = header.uid("dimensions", dataset.SOPClassUID, *grid.shape)
    for dimension in (*dataset.DimensionOrganizationSequence, *dataset.DimensionIndexSequence):
        dimension.DimensionOrganizationUID = organisation
    dataset.BodyPartExamined = "PROSTATE"  # Without it, dciodvfy wants a laterality.
    return header.stamped(dataset)


def _link(frame: Dataset) -> Dataset:
    return frame.DerivationImageSequence[0].SourceImageSequence[0]


def _restack(dataset: Dataset, slices: int) -> None:
    """highdicom stores frames against the normal, and dcmqi would then read a map upside down."""
    frames = list(dataset.PerFrameFunctionalGroupsSequence)
    dataset.PerFrameFunctionalGroupsSequence = []
    for segment, start in enumerate(range(0, len(frames), slices), 1):
        stack = sorted(
            frames[start : start + slices], key=lambda frame: int(_link(frame).ReferencedSOPInstanceUID)
        )
        for number, frame in enumerate(stack, 1):
            indices = [segment, number][-len(dataset.DimensionIndexSequence) :]  # A map has no segment.
            frame.FrameContentSequence[0].DimensionIndexValues = indices
        dataset.PerFrameFunctionalGroupsSequence.extend(stack)
