"""The image as the gland network sees it, in training and in use alike."""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from ..domain.errors import DataError
from ..domain.volume import Volume

SPACING_MM = (3.0, 1.0, 1.0)
OUTPUT_STRIDE = (1, 2, 2)
SHAPE_MULTIPLE = (4, 16, 16)
SHADING_SIGMA_MM = 20.0
SHADING_SPACING_MM = 6.0
AIR_FLOOR = 0.1  # Of the mean signal. It keeps noise in air from being raised to the level of tissue.
MAX_RATIO = 6.0
EXTENT_MM = (10, 700)


def network_input(t2w: Volume) -> Volume:
    """Upright, at the network's spacing, and relative to the local mean.

    Dividing by the local mean removes the scanner's scale and the coil's shading, whatever the field of view.
    Tissue is near 1, and 0 is kept for what lies outside the image.
    """
    extent_mm = t2w.grid.spacing_mm * t2w.grid.shape
    if extent_mm.min() < EXTENT_MM[0] or extent_mm.max() > EXTENT_MM[1]:
        raise DataError(
            f"The T2-weighted image spans {' × '.join(f'{mm:.4g}' for mm in extent_mm)} mm, and each side "
            f"must be {EXTENT_MM[0]} to {EXTENT_MM[1]} mm: check its spacing."
        )
    upright = t2w.upright()
    signal = np.nan_to_num(upright.array.astype(np.float32), nan=0, posinf=0, neginf=0)
    signal -= signal.min()
    if not signal.any():
        raise DataError("The T2-weighted image is blank.")
    image = _reduced(_binned(upright.with_array(signal)), SPACING_MM)
    coarse = _reduced(image, (SHADING_SPACING_MM,) * 3)
    shading = ndimage.gaussian_filter(coarse.array, SHADING_SIGMA_MM / SHADING_SPACING_MM)
    shading += AIR_FLOOR * shading.mean()
    shading = ndimage.zoom(shading, np.divide(image.grid.shape, shading.shape), order=1, mode="nearest")
    return image.with_array(np.sqrt(np.clip(image.array / shading, 0.01, MAX_RATIO)))


def _binned(volume: Volume) -> Volume:
    """The means of as many whole voxels as fit in the network's, which is far quicker than a blur."""
    factors = np.maximum(np.divide(SPACING_MM, volume.grid.spacing_mm) + 0.01, 1).astype(int)
    return Volume.from_sitk(sitk.BinShrink(volume.to_sitk(), factors[::-1].tolist()))


def _reduced(volume: Volume, spacing_mm: tuple[float, ...]) -> Volume:
    """Resampled, after a blur along each axis that gets coarser, against aliasing."""
    steps = np.divide(spacing_mm, volume.grid.spacing_mm)
    blurred = ndimage.gaussian_filter(volume.array, np.where(steps > 1.3, (steps - 1) / 2, 0), truncate=2.5)
    resampled = volume.with_array(blurred).resampled(volume.grid.respaced(spacing_mm))
    return resampled.with_array(np.nan_to_num(resampled.array))
