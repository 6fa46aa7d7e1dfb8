"""Images reduced to their local pattern, which is what different sequences have in common."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..domain.volume import Volume

NEIGHBOURHOOD_MM = 3.0
BLOCK_VOXELS = 5


def texture(volume: Volume, blur_mm: float) -> Volume:
    """From -1 to 1: how much darker or brighter than its neighbourhood each voxel is, for the contrast there.

    It is blind to the scanner's scale and the coil's shading. Missing voxels are 0.
    """
    known = np.isfinite(volume.array)
    voxels_per_mm = 1 / volume.grid.spacing_mm

    def mean(array: np.ndarray, sigma: np.ndarray) -> np.ndarray:
        total, weight = (ndimage.gaussian_filter(a, sigma, truncate=2.5) for a in (array, known.astype("f4")))
        return np.divide(total, weight, out=np.zeros_like(total), where=known)

    blurred = mean(np.where(known, volume.array, np.float32(0)), blur_mm * voxels_per_mm * [0, 1, 1])
    detail = blurred - mean(blurred, NEIGHBOURHOOD_MM * voxels_per_mm)
    variance = mean(detail**2, NEIGHBOURHOOD_MM * voxels_per_mm)
    floor = np.median(variance[known]) / 2 + np.finfo(np.float32).tiny  # Keeps noise in flat regions small.
    return volume.with_array(np.tanh(detail / np.sqrt(variance + floor) / 1.5))


def best_shifts_mm(fixed: Volume, moving: Volume, reach_mm: float, count: int) -> np.ndarray:
    """(count or fewer, 3): the whole-voxel shifts of `fixed` at which two textures agree best, best first.

    Correlation is squared block by block, since a tissue that is bright in one may be dark in the other.
    """
    reach = np.ceil(reach_mm / fixed.grid.spacing_mm).astype(int)
    wider = np.nan_to_num(
        moving.resampled(fixed.grid.remapped(fixed.grid.shape + 2 * reach, -reach, [1] * 3)).array
    )
    agreement = np.zeros(2 * reach + 1)
    for corner in product(*(range(0, size, BLOCK_VOXELS) for size in fixed.grid.shape)):
        block = fixed.array[tuple(slice(start, start + BLOCK_VOXELS) for start in corner)]
        if block.any():
            patch = wider[tuple(map(slice, corner, np.add(corner, block.shape) + 2 * reach))]
            agreement += np.tensordot(sliding_window_view(patch, block.shape), block, 3) ** 2
    peaks = np.argwhere(agreement == ndimage.maximum_filter(agreement, 3))
    best = peaks[np.argsort(-agreement[tuple(peaks.T)], kind="stable")[:count]]
    return (best - reach) @ fixed.grid.affine[:3, :3].T
