"""Lengths, as a radiologist would take them on the T2w."""

from dataclasses import dataclass

import numpy as np

from ..domain.contours import contours
from ..domain.result import Diameters
from ..domain.volume import Volume

CALIPER_ANGLES = np.radians(np.arange(180))  # The longest of these is within 0.004% of the longest of all.


@dataclass(frozen=True, eq=False)
class AxialDiameter:
    length_mm: float
    ends_lps_mm: np.ndarray
    slice_index: int


def gland_diameters(gland: Volume) -> Diameters:
    grid = gland.cropped(gland.bounding_box()).upright().grid
    length, depth, width = np.multiply(grid.shape, grid.spacing_mm).round(1)
    return Diameters(transverse=width, anteroposterior=depth, craniocaudal=length)


def longest_axial_diameter(lesion: Volume) -> AxialDiameter:
    """From edge to edge of one piece on one slice. Of equal slices, the one nearest the lesion's middle."""
    directions = lesion.grid.axes[:, 1:] @ np.array([np.cos(CALIPER_ANGLES), np.sin(CALIPER_ANGLES)])
    outlines = contours(lesion)
    found = []
    for index, polygons in outlines.items():
        for corners in polygons:
            along = corners @ directions
            widest = along[:, np.ptp(along, axis=0).argmax()]
            ends = corners[[widest.argmin(), widest.argmax()]]
            found.append(AxialDiameter(round(float(np.linalg.norm(ends[1] - ends[0])), 1), ends, index))
    middle = np.mean(list(outlines))
    return max(found, key=lambda diameter: (diameter.length_mm, -abs(diameter.slice_index - middle)))
