"""Images reduced to their local pattern, which is what different sequences have in common."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..domain.volume import Box, Volume

# With a smaller one, an edge turns into a ripple that also matches its own negative half a period away.
NEIGHBOURHOOD_MM = 6.0
COARSEST_PIXEL_MM = 1.6  # Finer ones are thinned out.
BLOCK = 5  # Voxels along each side.
LEAST_VARIANCE = 0.03


def texture(volume: Volume, blur_mm: float) -> Volume:
    """From -1 to 1: how much darker or brighter than its neighbourhood each voxel is, for the contrast there.

    It is blind to the scanner's scale and the coil's shading. Missing voxels are 0.
    """
    blurred = _local_mean(volume, blur_mm * np.array([0, 1, 1]))
    steps = np.maximum(COARSEST_PIXEL_MM // volume.grid.spacing_mm * [0, 1, 1], 1)
    blurred = blurred.cropped(tuple(slice(None, None, int(step)) for step in steps))
    detail = blurred.array - _local_mean(blurred, NEIGHBOURHOOD_MM).array
    variance = _local_mean(blurred.with_array(detail**2), NEIGHBOURHOOD_MM).array
    floor = np.nanmedian(variance) / 2 + np.finfo(np.float32).tiny  # Keeps the noise in flat regions small.
    return blurred.with_array(np.nan_to_num(np.tanh(detail / np.sqrt(variance + floor) / 1.5)))


def _local_mean(volume: Volume, sigma_mm: float | np.ndarray) -> Volume:
    """Of the known voxels, and at those."""
    known, sigma = np.isfinite(volume.array), sigma_mm / volume.grid.spacing_mm
    mean = ndimage.gaussian_filter(np.where(known, volume.array, 0).astype(np.float32), sigma, truncate=2.5)
    if not known.all():
        weight = ndimage.gaussian_filter(known.astype(np.float32), sigma, truncate=2.5)
        mean = np.divide(mean, weight, out=np.full_like(mean, np.nan), where=known)
    return volume.with_array(mean)


def best_shifts_mm(fixed: Volume, moving: Volume, reach_mm: float, count: int) -> np.ndarray:
    """(count or fewer, 3): the whole-voxel shifts of `fixed` at which two textures agree best, best first.

    Correlation is squared block by block, since a tissue that is bright in one may be dark in the other.
    """
    reach = np.ceil(reach_mm / fixed.grid.spacing_mm).astype(int)
    wider = np.nan_to_num(
        moving.resampled(fixed.grid.remapped(fixed.grid.shape + 2 * reach, -reach, [1] * 3)).array
    )
    mean, square = (ndimage.uniform_filter(wider**power, BLOCK, origin=-(BLOCK // 2)) for power in (1, 2))
    variance = square - mean**2 + LEAST_VARIANCE  # Of the block that starts at each voxel.
    agreement = np.zeros(2 * reach + 1)
    for corner in product(*(range(size % BLOCK // 2, size - BLOCK + 1, BLOCK) for size in fixed.grid.shape)):
        block = fixed.array[_box(corner, BLOCK)]
        if block.any():
            windows = sliding_window_view(wider[_box(corner, 2 * reach + BLOCK)], block.shape)
            covariance = np.tensordot(windows, block - block.mean(), 3)
            agreement += (
                covariance**2 / variance[_box(corner, 2 * reach + 1)] / (block.var() + LEAST_VARIANCE)
            )
    peaks = np.argwhere(agreement == ndimage.maximum_filter(agreement, 3))
    best = peaks[np.argsort(-agreement[tuple(peaks.T)], kind="stable")[:count]]
    return (best - reach) @ fixed.grid.affine[:3, :3].T


def _box(corner: tuple[int, ...], size: int | np.ndarray) -> Box:
    return tuple(map(slice, corner, np.add(corner, size)))
