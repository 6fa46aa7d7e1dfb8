"""Rigid motion between the phases of a DCE.

Each phase is matched to a running average of the corrected phases before it, which has nearly its contrast.
What contrast change remains is smooth, and is filtered out, or local, and is given little weight. With that
measure a phase takes two or three Gauss-Newton steps, far less than a general registration.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage

from ...domain.errors import DataError
from ...domain.inputs import Dynamic
from ...domain.volume import Grid, Volume

MARGIN_MM = 9.0
SAMPLES = 9000
BLUR_MM = 1.5
BACKGROUND_MM = 5.0
NEWEST_WEIGHT = 0.4  # In the running average.
NOISE_FLOOR = 0.2  # Of the mean signal. It is added before the logarithm is taken.
JUMP_GAIN, JUMP_LIKENESS = 1.5, 0.2
ALIKE, UNLIKE = 0.8, 0.5  # Between these, even a coarsely sampled wash-in does not fall in one phase.
GLAND_RADIUS_MM = 20.0
MAX_STEPS = 12
SETTLED_MM = 0.05
STILL_MM = 0.5  # A phase that moved less is left as it is, since interpolation would only blur it.
OUTLIER = 3.0  # The squared residual, as a multiple of the median, at which a voxel's weight is a quarter.


def corrected(dce: Dynamic, gland: Volume) -> tuple[Dynamic, np.ndarray]:
    """Every phase where the first lies, and how far the gland had moved in each (mm, root mean square)."""
    size_mm = gland.grid.spacing_mm * gland.grid.shape + 2 * MARGIN_MM
    step = (size_mm.prod() / SAMPLES) ** (1 / 3) / gland.grid.spacing_mm
    shape = np.round(size_mm / gland.grid.spacing_mm / step)
    lattice = gland.grid.remapped(shape, (np.array(gland.grid.shape) - 1 - (shape - 1) * step) / 2, step)
    points = lattice.to_lps_mm(np.argwhere(gland.resampled(lattice).array))
    signal, moved_mm = dce.signal.copy(), np.zeros(len(dce.signal))
    for index, motion in enumerate(_track(dce, lattice)):
        shifts = points @ (motion[:3, :3] - np.eye(3)).T + motion[:3, 3]
        moved_mm[index] = np.sqrt((shifts**2).sum(axis=1).mean())
        if moved_mm[index] >= STILL_MM:
            signal[index] = Volume(signal[index], dce.grid).resampled(dce.grid.moved(motion)).array
    return replace(dce, signal=signal), moved_mm


def _track(dce: Dynamic, lattice: Grid) -> Iterator[np.ndarray]:
    """For each phase, the motion (4, 4) that takes a position in the first to the same tissue in it."""
    known = np.isfinite(dce.signal.sum(axis=0))
    # Samples on the outer slices are left out, as the least motion would take them out of view.
    used = Volume(np.asarray(ndimage.binary_erosion(known)), dce.grid).resampled(lattice).array
    if not used.any():
        raise DataError("The DCE has too few slices to follow the gland's motion.")
    centre = lattice.to_lps_mm((np.array(lattice.shape) - 1) / 2)
    arms = lattice.to_lps_mm(np.argwhere(used)) - centre
    to_index, to_gradient = np.linalg.inv(dce.grid.affine), np.linalg.inv(lattice.affine[:3, :3])

    def detail(image: np.ndarray, motion: np.ndarray) -> np.ndarray:
        matrix = to_index @ motion @ lattice.affine
        sampled = ndimage.affine_transform(image, matrix, output_shape=lattice.shape, order=1, mode="nearest")
        return sampled - ndimage.gaussian_filter(sampled, BACKGROUND_MM / lattice.spacing_mm, truncate=2)

    images, motion, likeness = _log_images(dce, known), np.eye(4), 0.0
    average = detail(next(images), motion)
    yield motion
    for image in images:
        start, current = motion, detail(image, motion)
        if (jump := _jump(average * used, current * used)).any():
            motion = motion @ _rigid(np.zeros(3), lattice.affine[:3, :3] @ jump, centre)
            current = detail(image, motion)
        for _ in range(MAX_STEPS):
            gradient = np.array(np.gradient((average + current) / 2))[:, used].T @ to_gradient
            jacobian = np.hstack([np.cross(arms, gradient), gradient])
            residual = current - average
            misfit = ndimage.uniform_filter(residual**2, 3)[used]
            weighted = jacobian.T / (1 + misfit / (OUTLIER * np.median(misfit) + 1e-12)) ** 2
            turn, shift = np.linalg.lstsq(weighted @ jacobian, -weighted @ residual[used])[0].reshape(2, 3)
            motion = motion @ _rigid(turn, shift, centre)
            current = detail(image, motion)
            if np.linalg.norm(shift) + np.linalg.norm(turn) * GLAND_RADIUS_MM < SETTLED_MM:
                break
        before, likeness = likeness, _likeness(average[used], current[used])
        if likeness < UNLIKE:
            if before > ALIKE:
                raise DataError(
                    "A phase of the DCE does not match those before it, as after a large movement."
                )
            motion, current = start, detail(image, start)  # There is only noise to follow so far.
        average = average + NEWEST_WEIGHT * (current - average)
        yield motion


def _log_images(dce: Dynamic, known: np.ndarray) -> Iterator[np.ndarray]:
    """Blurred in plane, with lost slices filled from their neighbours."""
    floor = np.float32(NOISE_FLOOR * dce.signal[0][known].mean())
    blur = BLUR_MM / dce.grid.spacing_mm * [0, 1, 1]
    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    for phase in dce.signal:
        filled = phase if known.all() else phase[tuple(np.asarray(nearest))]
        yield np.log(ndimage.gaussian_filter(filled, blur, truncate=2).clip(0) + floor)


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12))


def _jump(average: np.ndarray, current: np.ndarray) -> np.ndarray:
    """A shift in whole samples that matches far better than none: a jolt that small steps would miss."""
    spectrum = np.fft.rfftn(current) * np.fft.rfftn(average).conj()
    best = np.unravel_index(np.fft.irfftn(spectrum, current.shape, (0, 1, 2)).argmax(), current.shape)
    shift = (best + (half := np.array(current.shape) // 2)) % current.shape - half
    needed = max(JUMP_GAIN * _likeness(average, current), JUMP_LIKENESS)
    return shift * (_likeness(np.roll(average, shift, (0, 1, 2)), current) > needed)


def _rigid(turn: np.ndarray, shift: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Cayley's form, which is an exact rotation and for a small `turn` (radians) is that turn."""
    half = np.cross(np.eye(3), turn) / 2
    motion = np.eye(4)
    motion[:3, :3] = np.linalg.solve(np.eye(3) - half, np.eye(3) + half)
    motion[:3, 3] = centre + shift - motion[:3, :3] @ centre
    return motion
