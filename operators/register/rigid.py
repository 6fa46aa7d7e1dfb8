"""Rigid registration of an image to the T2w around the gland, by mutual information."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from ..domain.volume import Volume

MARGIN_MM = 9.0  # The capsule must be in view, but the bladder and rectum move on their own.
BLUR_MM = 1.0  # Brings the T2w to about the resolution of the maps.
SAMPLES = 8000
BINS = 24
FIRST_STEP_MM = 2.0
LAST_STEP_MM = 0.03
MAX_ITERATIONS = 80
LEVER_MM = 20.0  # A turn counts as the distance that it moves a point this far from the centre.


@dataclass(frozen=True, eq=False)
class Alignment:
    motion: np.ndarray  # (4, 4): takes the image's LPS positions to where they lie in the T2w.
    information: float  # Mutual information after the motion.
    header_information: float  # And before it.


class Target:
    """The T2w around the gland, sampled at a fixed number of points whatever the gland's size."""

    def __init__(self, t2w: Volume, gland: Volume) -> None:
        box = gland.bounding_box(MARGIN_MM + 3 * BLUR_MM)
        t2w, gland = t2w.cropped(box).upright(), gland.cropped(box).upright()
        spacing_mm = (np.prod(gland.grid.shape) * gland.grid.voxel_ml * 1000 / 2 / SAMPLES) ** (1 / 3)
        grid = gland.grid.respaced([spacing_mm] * 3)
        inside = gland.resampled(grid).array
        near = np.asarray(ndimage.distance_transform_edt(~inside, sampling=spacing_mm)) <= MARGIN_MM
        self.gland_lps_mm = grid.to_lps_mm(np.argwhere(inside))
        self.image = _prepared(t2w, BLUR_MM).resampled(grid).to_sitk()
        self.mask = Volume(near, grid).to_sitk()

    def align(self, image: Volume) -> Alignment:
        moving = _prepared(image, 0).to_sitk()
        centre = self.gland_lps_mm.mean(axis=0)
        transform = sitk.Euler3DTransform(centre.tolist())
        method = sitk.ImageRegistrationMethod()
        method.SetNumberOfThreads(1)
        method.SetNumberOfWorkUnits(1)
        method.SetMetricAsMattesMutualInformation(BINS)
        method.SetMetricFixedMask(self.mask)
        method.SetMetricUseFixedImageGradientFilter(False)
        method.SetMetricUseMovingImageGradientFilter(True)
        method.SetInterpolator(sitk.sitkLinear)
        method.SetOptimizerAsRegularStepGradientDescent(FIRST_STEP_MM, LAST_STEP_MM, MAX_ITERATIONS, 0.6, 0)
        method.SetOptimizerScales([LEVER_MM**2] * 3 + [1.0] * 3)
        method.SetInitialTransform(transform)
        before = -method.MetricEvaluate(self.image, moving)
        method.Execute(self.image, moving)
        to_image = np.eye(4)
        to_image[:3, :3] = np.reshape(transform.GetMatrix(), (3, 3))
        to_image[:3, 3] = transform.TransformPoint((0.0, 0.0, 0.0))
        return Alignment(np.linalg.inv(to_image), -method.GetMetricValue(), before)


def _prepared(volume: Volume, blur_mm: float) -> Volume:
    """Without holes or outliers, which would squeeze the histogram."""
    array = volume.array
    missing = ~np.isfinite(array)
    if missing.any():
        nearest = ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True)
        array = array[tuple(np.asarray(nearest))]
    array = np.clip(array, *np.percentile(array, [0.5, 99.5]).astype(np.float32))
    return volume.with_array(ndimage.gaussian_filter(array, blur_mm / volume.grid.spacing_mm * [0, 1, 1]))
