"""The outlines of a mask, slice by slice."""

import numpy as np
from contourpy import contour_generator

from .volume import Volume


def contours(mask: Volume) -> dict[int, list[np.ndarray]]:
    """For each slice that the mask touches, its closed polygons (corners, 3) in LPS millimetres.

    They run midway between the voxels inside and those outside, so filling them gives the mask again.
    A hole is a polygon inside another. The first corner is not repeated at the end.
    """
    if not mask.array.any():
        return {}
    box = mask.bounding_box()
    padded = np.pad(mask.array[box], ((0, 0), (1, 1), (1, 1)))
    found = {}
    for index, plane in enumerate(padded, box[0].start):
        if plane.any():
            rings = [_corners(np.asarray(line)) for line in contour_generator(z=plane).lines(0.5)]
            origin = np.array([index, box[1].start - 1, box[2].start - 1])
            found[index] = [
                mask.grid.to_lps_mm(origin + np.insert(xy[:, ::-1], 0, 0, axis=1)) for xy in rings
            ]
    return found


def _corners(closed_line: np.ndarray) -> np.ndarray:
    steps = np.diff(closed_line, axis=0)
    return closed_line[:-1][(steps != np.roll(steps, 1, axis=0)).any(axis=1)]
