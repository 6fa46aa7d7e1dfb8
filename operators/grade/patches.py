"""A square of one slice about a point, whatever the image's spacing and orientation."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ..domain.volume import Volume

HALF_PIXELS = 15
DOWN, RIGHT = np.mgrid[-HALF_PIXELS : HALF_PIXELS + 1, -HALF_PIXELS : HALF_PIXELS + 1]
RADIUS = np.hypot(DOWN, RIGHT)


def patch_at(volume: Volume, lps_mm: ArrayLike, pixel_mm: float) -> np.ndarray:
    """31 pixels a side, about the nearest voxel. Rows run to the back, and what is not known is NaN.

    An image of that very spacing is cut, not interpolated, so the order of its values is kept exactly.
    """
    upright = volume.upright()
    index = upright.grid.to_index(lps_mm)
    slices = upright.grid.shape[0]
    if not -0.55 < index[0] < slices - 0.45:
        return np.full(RADIUS.shape, np.nan)
    plane = upright.array[int(np.clip(np.round(index[0]), 0, slices - 1))]
    steps = np.round(pixel_mm / upright.grid.spacing_mm[1:], 3)
    places = np.round(index[1:, None, None]) + steps[:, None, None] * np.array([DOWN, RIGHT])
    blur = np.sqrt(np.maximum(steps**2 - 1, 0) / 12)  # What makes a finer pixel as wide as ours.

    known = np.isfinite(plane)
    total, weight = (
        ndimage.map_coordinates(ndimage.gaussian_filter(part, blur), places, order=1, mode="grid-constant")
        for part in (np.where(known, plane, 0).astype(float), known.astype(float))
    )
    return np.divide(total, weight, out=np.full(RADIUS.shape, np.nan), where=weight > 0.5).astype(np.float32)
