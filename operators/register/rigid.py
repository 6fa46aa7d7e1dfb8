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
SETTLED_TURN_DEG = 4.0  # A descent that turned further may have strayed, and does not spare one from nearby.
FULL_OVERLAP = 0.7
LEVER_SAMPLES = 8  # The unit of length in the descent: about the gland's radius.
FIRST_STEP, LAST_STEP = 0.08, 0.002  # In that unit, or in radians.
RELAXATION = 0.6
MAX_ITERATIONS = 40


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
        self._mask = Volume(near, grid)
        self._texture = Volume(np.nan_to_num(texture(t2w, T2W_BLUR_MM).resampled(grid).array) * near, grid)
        # ITK measures a step over radians and lengths together. In millimetres, a start at the right shift
        # would spend its whole first step on a huge turn. So it works about the gland's centre, in levers.
        self._lever_mm = LEVER_SAMPLES * float(spacing_mm)
        self._to_lps = np.diag([self._lever_mm] * 3 + [1.0])
        self._to_lps[:3, 3] = grid.to_lps_mm(np.argwhere(inside)).mean(axis=0)

    def align(self, image: Volume, reach_mm: float, starts: int) -> Alignment:
        """The best of descents from the header's position and from `starts` that a coarse search finds."""
        pattern = texture(image.upright(), IMAGE_BLUR_MM)
        fixed, moving = self._for_itk(self._texture), self._for_itk(pattern)

        def information(transform: sitk.Euler3DTransform) -> float:
            # A sliver of overlap can match by chance, so it counts only for its size.
            in_view = pattern.with_array(np.ones(pattern.grid.shape, bool)).moved(self._motion(transform))
            overlap = in_view.resampled(self._mask.grid).array[self._mask.array].mean()
            try:
                return -self._method(transform).MetricEvaluate(fixed, moving) * min(overlap / FULL_OVERLAP, 1)
            except RuntimeError:  # An image is blank, or the two do not overlap.
                return 0.0

        def reached(end: sitk.Euler3DTransform, shift: np.ndarray) -> bool:
            near = np.linalg.norm(shift - end.GetTranslation()) < 1 / LEVER_SAMPLES
            return bool(near) and _turn_deg(end) < SETTLED_TURN_DEG

        ends: list[sitk.Euler3DTransform] = []
        for shift in [
            np.zeros(3),
            *best_shifts_mm(self._texture, pattern, reach_mm, starts) / self._lever_mm,
        ]:
            if not any(reached(end, shift) for end in ends):
                ends.append(sitk.Euler3DTransform((0, 0, 0), 0, 0, 0, shift.tolist()))
                with suppress(RuntimeError):
                    self._method(ends[-1]).Execute(fixed, moving)
        most, best = max(((information(end), end) for end in ends), key=lambda scored: scored[0])
        return Alignment(
            motion=self._motion(best),
            information=float(most),
            header_information=float(information(sitk.Euler3DTransform())),
            shift_mm=float(np.linalg.norm(best.GetTranslation())) * self._lever_mm,
            turn_deg=_turn_deg(best),
        )

    def _for_itk(self, volume: Volume) -> sitk.Image:
        return volume.moved(np.linalg.inv(self._to_lps)).to_sitk()

    def _motion(self, transform: sitk.Euler3DTransform) -> np.ndarray:
        """ITK's transform takes the T2w to the image. This is its inverse, in LPS."""
        to_image = np.eye(4)
        to_image[:3, :3] = np.reshape(transform.GetMatrix(), (3, 3))
        to_image[:3, 3] = transform.GetTranslation()
        return self._to_lps @ np.linalg.inv(self._to_lps @ to_image)

    def _method(self, transform: sitk.Transform) -> sitk.ImageRegistrationMethod:
        """Running it changes `transform`."""
        method = sitk.ImageRegistrationMethod()
        method.SetNumberOfThreads(1)  # Sums split among threads would round differently on each machine.
        method.SetNumberOfWorkUnits(1)
        method.SetMetricAsMattesMutualInformation(BINS)
        method.SetMetricFixedMask(self._for_itk(self._mask))
        method.SetMetricUseFixedImageGradientFilter(False)
        method.SetMetricUseMovingImageGradientFilter(False)  # It blurs by a whole slice, and misleads.
        method.SetInterpolator(sitk.sitkLinear)
        method.SetOptimizerAsRegularStepGradientDescent(FIRST_STEP, LAST_STEP, MAX_ITERATIONS, RELAXATION, 0)
        method.SetInitialTransform(transform)
        return method


def _turn_deg(transform: sitk.Euler3DTransform) -> float:
    return float(np.degrees(np.arccos(np.clip((sum(transform.GetMatrix()[::4]) - 1) / 2, -1, 1))))
