"""The Nadaraya-Watson smoother with a Gaussian kernel: equation 21 of Jin et al."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..domain.options import Options
from .voxels import Voxels

LEAST_WEIGHT = 1e-6  # With less from its neighbours, a voxel keeps its own value.


def smooth(values: np.ndarray, mask: np.ndarray, sigmas: tuple[float, ArrayLike, ArrayLike]) -> np.ndarray:
    """The weighted mean of the other voxels of `mask`, at every voxel of its shape, and 0 far from them.

    `values` are those of the mask's voxels. `sigmas` are in slices, rows and columns; the last two may
    differ from slice to slice. The edge correction of equation 22 cancels.
    """
    own = np.zeros((2, *mask.shape))
    own[0][mask], own[1] = values, mask
    total = _kernel(mask.shape[1], sigmas[1]) @ own @ _kernel(mask.shape[2], sigmas[2])
    if sigmas[0] and len(mask) > 1:
        total = (_kernel(len(mask), sigmas[0]) @ total.reshape(2, len(mask), -1)).reshape(own.shape)
    weighted, weight = total - own
    return np.divide(weighted, weight, out=own[0], where=weight > LEAST_WEIGHT)


def _kernel(size: int, sigma: ArrayLike) -> np.ndarray:
    """The filter along one axis as a matrix, so that its tails are not cut and a wide one costs no more."""
    steps = np.arange(size)
    exponent = np.square(steps / np.maximum(np.reshape(sigma, (-1, 1)), 1e-3)) / 2
    return np.where(exponent < 60, np.exp(-exponent), 0)[:, np.abs(steps[:, None] - steps)]


class Smoother(Options):
    bandwidth: float = 0.0
    unit: Literal["mm", "slice"] = "mm"  # In the paper's 2-D form, each slice runs from -1 to 1.
    through_plane: float = 1.0  # The bandwidth between slices, as a share of that within them.

    def __call__(self, values: np.ndarray, voxels: Voxels) -> np.ndarray:
        """From the values of the assessed voxels to an array of their grid's shape."""
        if not self.bandwidth:
            around = smooth(values, voxels.mask, (0, 1, 1))  # So that the map's edge can be interpolated.
            around[voxels.mask] = values
            return around
        if self.unit == "slice":
            rows, columns = self.bandwidth * voxels.half_widths.T
            return smooth(values, voxels.mask, (0, rows, columns))
        slices, rows, columns = self.bandwidth / voxels.grid.spacing_mm
        return smooth(values, voxels.mask, (slices * self.through_plane, rows, columns))
