"""The T2w images that our objects refer to."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydicom import Dataset
from pydicom.valuerep import format_number_as_ds

from ..domain.inputs import Inputs
from ..domain.volume import Grid
from .header import item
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


def _names(image: Dataset) -> dict[str, str]:
    return {"ReferencedSOPClassUID": image.SOPClassUID, "ReferencedSOPInstanceUID": image.SOPInstanceUID}
