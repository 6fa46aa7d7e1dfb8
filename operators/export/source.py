"""The T2w images that our objects refer to.

highdicom takes one multi-frame object or many single frames, of one orientation to the last digit, with every
patient tag present and well formed. Real series are none of that, so it gets a plain stand-in for each slice,
and the references are then pointed at the real images.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydicom import Dataset
from pydicom.uid import MRImageStorage
from pydicom.valuerep import format_number_as_ds

from ..domain.inputs import Inputs
from ..domain.volume import Grid
from .header import REQUIRED, item
from .series import derived_uid


def decimals(values: Iterable[float], places: int = 6) -> list[str]:
    return [format_number_as_ds(round(float(value), places)) for value in values]


def image_plane(grid: Grid, index: int) -> dict[str, object]:
    """The attributes that place one slice of a grid."""
    return {
        "ImagePositionPatient": decimals(grid.to_lps_mm([index, 0, 0])),
        "ImageOrientationPatient": decimals(np.concatenate([grid.axes[:, 2], grid.axes[:, 1]]), 10),
        "PixelSpacing": decimals(grid.spacing_mm[1:]),
        "SliceThickness": decimals(grid.spacing_mm)[0],
    }


@dataclass(frozen=True, eq=False)
class Source:
    inputs: Inputs

    @property
    def first(self) -> Dataset:
        return self.inputs.t2w_images[0]

    @cached_property
    def frame_of_reference(self) -> str:
        return self.first.get("FrameOfReferenceUID") or derived_uid(self.first.SeriesInstanceUID, "frame")

    def image(self, index: int) -> tuple[Dataset, int | None]:
        """The object that holds a slice and, if it is of a multi-frame class, the frame's number."""
        at, frame = self.inputs.t2w_frames[index]
        image = self.inputs.t2w_images[at]
        return image, frame + 1 if "PerFrameFunctionalGroupsSequence" in image else None

    def reference(self, index: int) -> Dataset:
        image, frame = self.image(index)
        return item(**_names(image), **({"ReferencedFrameNumber": frame} if frame else {}))

    @cached_property
    def references(self) -> list[Dataset]:
        """One to each object."""
        return [item(**_names(image)) for image in self.inputs.t2w_images]

    def stand_ins(self, grid: Grid) -> list[Dataset]:
        """For each slice of `grid`, which is the T2w's or a part of it. Its UID is the T2w slice's index.

        They name no patient, since highdicom logs a name that it dislikes.
        """
        start = round(float(self.inputs.t2w.grid.to_index(grid.affine[:3, 3])[0]))
        shared = item(
            **dict.fromkeys(REQUIRED),
            SOPClassUID=MRImageStorage,
            Modality="MR",
            StudyInstanceUID=self.first.StudyInstanceUID,
            SeriesInstanceUID=self.first.SeriesInstanceUID,
            FrameOfReferenceUID=self.frame_of_reference,
            Rows=grid.shape[1],
            Columns=grid.shape[2],
            SpacingBetweenSlices=decimals(grid.spacing_mm)[0],
        )
        if self.first.get("LossyImageCompression") == "01":
            for keyword in self.first.dir("LossyImageCompression"):
                shared.add(self.first[keyword])
        stand_ins = [
            item(SOPInstanceUID=str(start + at), **image_plane(grid, at)) for at in range(grid.shape[0])
        ]
        whole = grid.matches(self.inputs.t2w.grid)
        for index, stand_in in enumerate(stand_ins):
            stand_in.update(shared)
            if whole and "ImagePositionPatient" in (image := self.image(index)[0]):
                # A scanner's slices may lie a little off the lattice, and viewers match frames by position.
                stand_in.ImagePositionPatient = decimals(image.ImagePositionPatient, 12)
        return stand_ins

    def relink(self, dataset: Dataset) -> None:
        """Points an object that was made from stand-ins at the real images."""
        whole = (dataset.Rows, dataset.Columns) == self.inputs.t2w.grid.shape[1:]
        frames = dataset.PerFrameFunctionalGroupsSequence
        links = [frame.DerivationImageSequence[0].SourceImageSequence[0] for frame in frames]
        for link in {id(link): link for link in links}.values():  # The frames of one slice share theirs.
            link.update(self.reference(int(link.ReferencedSOPInstanceUID)))
            link.SpatialLocationsPreserved = "YES" if whole else "NO"
        dataset.SourceImageSequence = self.references
        dataset.ReferencedSeriesSequence[0].ReferencedInstanceSequence = self.references


def _names(image: Dataset) -> dict[str, str]:
    return {"ReferencedSOPClassUID": image.SOPClassUID, "ReferencedSOPInstanceUID": image.SOPInstanceUID}
