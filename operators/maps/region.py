"""The part of an image that lies around the gland."""

import numpy as np

from ..domain.errors import DataError
from ..domain.volume import Box, Grid, Volume

VIEW_MARGIN_MM = 45.0  # Of maps that cost little: room for the pictures of a lesion at the capsule.


def box_around(gland: Volume, grid: Grid, margin_mm: float, what: str) -> Box:
    """The voxels of `grid` within the gland's box and a margin. `what` names the image in an error."""
    low, high = gland.grid.cropped(gland.bounding_box()).span_on(grid)
    margins = margin_mm / grid.spacing_mm
    starts = np.maximum(np.floor(low - margins + 0.01), 0).astype(int)
    ends = np.minimum(np.ceil(high + margins - 0.01) + 1, grid.shape).astype(int)
    if (ends <= starts).any():
        raise DataError(f"The gland lies outside the field of view of {what}.")
    return tuple(slice(int(start), int(end)) for start, end in zip(starts, ends, strict=True))


def around(gland: Volume, volume: Volume, what: str) -> Volume:
    """Cropped and upright, so that nothing later depends on the order in which it was stored."""
    upright = volume.upright()
    return upright.cropped(box_around(gland, upright.grid, VIEW_MARGIN_MM, what))


def gland_median(gland: Volume, volume: Volume, what: str) -> float:
    values = volume.array[gland.resampled(volume.grid).array]
    values = values[np.isfinite(values)]
    if not values.size:
        raise DataError(f"No value of {what} lies in the gland.")
    return float(np.median(values))
