"""The grid that the classifier works on, and each voxel's place in the gland."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..domain.errors import DataError
from ..domain.volume import Volume

PIXEL_MM = 1.0
BORDER_MM = 8.0
DEPTH_MM = 15.0
MAX_WIDTH_MM, MAX_SLICES = 250.0, 400

# a runs to the left, b to the back and c to the head, from -1 to 1 over the gland's box; side is |a|.
# depth is the distance inside the capsule within the slice, in units of DEPTH_MM.
# slice_a, slice_b and slice_side are the paper's 2-D form, over each slice's own box.
# peripheral is the zone spline's probability.
RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("a", "b", "c", "slice_a", "slice_b"), (-1.0, 1.0)),
    **dict.fromkeys(("side", "slice_side", "depth", "peripheral"), (0.0, 1.0)),
}


def working_gland(gland: Volume, pixel_mm: float = PIXEL_MM) -> Volume:
    """Upright, on the gland's own slices, with square pixels and a border."""
    upright = gland.cropped(gland.bounding_box(BORDER_MM)).upright()
    upright = upright.cropped((upright.bounding_box()[0], slice(None), slice(None)))
    grid = upright.grid.respaced([upright.grid.spacing_mm[0], pixel_mm, pixel_mm])
    if max(grid.shape[1:]) * pixel_mm > MAX_WIDTH_MM or grid.shape[0] > MAX_SLICES:
        raise DataError(
            f"The gland mask is more than {MAX_WIDTH_MM:.0f} mm wide or {MAX_SLICES} slices long, "
            "so it is not a prostate's, or its spacing is wrong."
        )
    # Pixels of half the size tie for the nearest, and for a share of 0.5, so storage order would decide.
    share = upright.with_array(upright.array.astype(np.float32)).resampled(grid)
    return share.with_array(share.array > 0.45)


def _span(gland: np.ndarray, across: int | tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Along the last axis not in `across`: positions from -1 to 1 over the gland, and its half width."""
    present = np.asarray(gland.any(axis=across))
    size = present.shape[-1]
    start = present.argmax(axis=-1, keepdims=True)
    end = size - present[..., ::-1].argmax(axis=-1, keepdims=True)
    half = (end - start) / 2
    return np.clip((np.arange(size) + 0.5 - start) / half - 1, -1, 1), half


def half_widths(gland: np.ndarray) -> np.ndarray:
    """(slices, 2): of each slice's box, in rows and columns."""
    return np.hstack([_span(gland, axis)[1] for axis in (2, 1)])


def depth_mm(gland: Volume) -> np.ndarray:
    """From the capsule within each slice: above 0 inside and below 0 outside."""
    pixel_mm = gland.grid.spacing_mm[1]
    depth = np.full(gland.grid.shape, -np.inf)
    for index in np.flatnonzero(gland.array.any(axis=(1, 2))):
        padded = np.pad(gland.array[index], 1)
        inside, outside = (np.asarray(distance_transform_edt(side)) for side in (padded, ~padded))
        depth[index] = np.where(padded, inside - 0.5, 0.5 - outside)[1:-1, 1:-1] * pixel_mm
    return depth


def coordinates(gland: np.ndarray, depth_mm: np.ndarray) -> dict[str, np.ndarray]:
    """Those of RANGES but `peripheral`, for every voxel of an upright array."""
    a = _span(gland, (0, 1))[0]
    slice_a = _span(gland, 1)[0][:, None, :]
    named = {
        "a": a,
        "side": np.abs(a),
        "b": _span(gland, (0, 2))[0][:, None],
        "c": _span(gland, (1, 2))[0][:, None, None],
        "depth": np.clip(depth_mm / DEPTH_MM, 0, 1),
        "slice_a": slice_a,
        "slice_side": np.abs(slice_a),
        "slice_b": _span(gland, 2)[0][:, :, None],
    }
    return {name: np.broadcast_to(values, gland.shape) for name, values in named.items()}
