"""Rigid registration of an image to the T2w around the gland, by the mutual information of their textures."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from ..domain.volume import Volume
from .texture import best_shifts_mm, texture

MARGIN_MM = 12.0  # The capsule must be well in view, but the bladder and rectum move on their own.
T2W_BLUR_MM = 1.2  # Brings the T2w to about the resolution of the maps.
IMAGE_BLUR_MM = 0.8
SAMPLES = 18_000  # In the box around the gland, whatever its size.
BINS = 14
SEARCHED_STARTS = 2
FIRST_STEP_MM = 1.5
LAST_STEP_MM = 0.04
RELAXATION = 0.6
MAX_ITERATIONS = 40
LEVER_MM = 15.0  # A turn weighs as much as the distance that it moves a point this far from the centre.


@dataclass(frozen=True, eq=False)
class Alignment:
    motion: np.ndarray  # (4, 4): takes the image's LPS positions to where they lie in the T2w.
    information: float  # After the motion.
    header_information: float  # Before it.
    shift_mm: float  # Of the gland's centre.
    turn_deg: float


class Target:
    """The T2w around the gland."""

    def __init__(self, t2w: Volume, gland: Volume) -> None:
        box = gland.bounding_box(MARGIN_MM)
        t2w, gland = t2w.cropped(box).upright(), gland.cropped(box).upright()
        spacing_mm = (np.prod(gland.grid.shape) * gland.grid.voxel_ml * 1000 / SAMPLES) ** (1 / 3)
        grid = gland.grid.respaced([spacing_mm] * 3)
        inside = gland.resampled(grid).array
        near = np.asarray(ndimage.distance_transform_edt(~inside, sampling=spacing_mm)) <= MARGIN_MM
        self._centre_lps_mm = grid.to_lps_mm(np.argwhere(inside)).mean(axis=0)
        self._mask = Volume(near, grid)
        self._texture = Volume(np.nan_to_num(texture(t2w, T2W_BLUR_MM).resampled(grid).array) * near, grid)

    def align(self, image: Volume, reach_mm: float) -> Alignment:
        """Descends from the header's position and from the best of a coarse search, and keeps the best."""
        pattern = texture(image.upright(), IMAGE_BLUR_MM)
        fixed, moving = self._texture.to_sitk(), pattern.to_sitk()

        def information(transform: sitk.Transform) -> float:
            try:
                return -self._method(transform).MetricEvaluate(fixed, moving)
            except RuntimeError:  # An image is blank, or the two do not overlap.
                return 0.0

        shifts_mm = [np.zeros(3), *best_shifts_mm(self._texture, pattern, reach_mm, SEARCHED_STARTS)]
        starts = [sitk.Euler3DTransform(self._centre_lps_mm.tolist(), 0, 0, 0, s.tolist()) for s in shifts_mm]
        header_information = information(starts[0])
        for transform in starts:
            with suppress(RuntimeError):
                self._method(transform).Execute(fixed, moving)
        best = max(starts, key=information)
        to_image = np.eye(4)
        to_image[:3, :3] = np.reshape(best.GetMatrix(), (3, 3))
        to_image[:3, 3] = best.TransformPoint((0.0, 0.0, 0.0))
        return Alignment(
            motion=np.linalg.inv(to_image),
            information=information(best),
            header_information=header_information,
            shift_mm=float(np.linalg.norm(best.GetTranslation())),
            turn_deg=float(np.degrees(np.arccos(np.clip(np.trace(to_image) / 2 - 1, -1, 1)))),
        )

    def _method(self, transform: sitk.Transform) -> sitk.ImageRegistrationMethod:
        """Running it changes `transform`."""
        method = sitk.ImageRegistrationMethod()
        method.SetNumberOfThreads(1)  # Sums split among threads would round differently on each machine.
        method.SetNumberOfWorkUnits(1)
        method.SetMetricAsMattesMutualInformation(BINS)
        method.SetMetricFixedMask(self._mask.to_sitk())
        method.SetMetricUseFixedImageGradientFilter(False)
        method.SetMetricUseMovingImageGradientFilter(False)  # It blurs by a whole slice, and misleads.
        method.SetInterpolator(sitk.sitkLinear)
        method.SetOptimizerAsRegularStepGradientDescent(
            FIRST_STEP_MM, LAST_STEP_MM, MAX_ITERATIONS, RELAXATION, 0
        )
        method.SetOptimizerScales([LEVER_MM**2] * 3 + [1.0] * 3)
        method.SetInitialTransform(transform)
        return method
