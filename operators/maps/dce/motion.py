"""Rigid motion between the phases of a DCE.

Each phase is matched to a running average of the corrected phases before it, which has nearly its contrast.
What contrast change remains is smooth, and is filtered out, or local, and is given little weight. With that
measure a phase takes two or three Gauss-Newton steps, a tenth of the time of a general registration.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ...domain.inputs import Dynamic
from ...domain.volume import Grid, Volume

MARGIN_MM = 9.0
SAMPLES = 9000
BLUR_MM = 1.5
BACKGROUND_MM = 5.0
NEWEST_WEIGHT = 0.4  # In the running average.
MAX_STEPS = 12
SETTLED_MM = 0.05
STILL_MM = 0.5  # A phase that moved less is left as it is, since interpolation would only blur it.
OUTLIER = 3.0  # The squared residual, as a multiple of the median, at which a voxel's weight has halved.


def corrected(dce: Dynamic, gland: Volume) -> tuple[Dynamic, np.ndarray]:
    """Every phase where the first lies, and how far the gland had moved in each (mm, root mean square)."""
    size_mm = gland.grid.shape * gland.grid.spacing_mm + 2 * MARGIN_MM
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


def _track(dce: Dynamic, lattice: Grid) -> list[np.ndarray]:
    """For each phase, the motion (4, 4) that takes a position in the first to the same tissue in it."""
    known = np.isfinite(dce.signal).all(axis=0)
    floor = np.float32(0.2 * np.median(dce.signal[0][known]) + 1e-30)
    blur = BLUR_MM / dce.grid.spacing_mm * [0, 1, 1]
    # Samples on the outer slices are left out, as the least motion would take them out of view.
    steady = Volume(ndimage.binary_erosion(known), dce.grid).resampled(lattice).array
    indices = np.indices(lattice.shape).reshape(3, -1)
    centre = lattice.to_lps_mm(indices.mean(axis=1))
    arms = (lattice.to_lps_mm(indices.T) - centre)[steady.ravel()]
    to_index, to_gradient = np.linalg.inv(dce.grid.affine), np.linalg.inv(lattice.affine[:3, :3])
    nearest = tuple(
        np.asarray(ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True))
    )

    def detail(image: np.ndarray, motion: np.ndarray) -> np.ndarray:
        matrix = to_index @ motion @ lattice.affine
        sampled = ndimage.affine_transform(image, matrix, output_shape=lattice.shape, order=1, mode="nearest")
        return sampled - ndimage.gaussian_filter(sampled, BACKGROUND_MM / lattice.spacing_mm, truncate=2)

    motions, motion, average = [], np.eye(4), None
    for phase in dce.signal:
        image = np.log(
            ndimage.gaussian_filter(phase if known.all() else phase[nearest], blur, truncate=2).clip(0)
            + floor
        )
        current = detail(image, motion)
        if average is None:
            average = current
        for _ in range(MAX_STEPS):
            gradient = np.array(np.gradient((average + current) / 2))[:, steady].T @ to_gradient
            jacobian = np.hstack([np.cross(arms, gradient), gradient])
            residual = current - average
            misfit = ndimage.uniform_filter(residual**2, 3)[steady]
            weighted = jacobian.T / (1 + misfit / (OUTLIER * np.median(misfit) + 1e-12)) ** 2
            turn, shift = np.linalg.lstsq(weighted @ jacobian, -weighted @ residual[steady])[0].reshape(2, 3)
            motion = motion @ _rigid(turn, shift, centre)
            current = detail(image, motion)
            if np.linalg.norm(shift) + np.linalg.norm(turn) * 20 < SETTLED_MM:
                break
        average = average + NEWEST_WEIGHT * (current - average)
        motions.append(motion)
    return motions


def _rigid(turn: np.ndarray, shift: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Cayley's form, which is an exact rotation and for a small `turn` (radians) is that turn."""
    half = np.cross(np.eye(3), turn) / 2
    motion = np.eye(4)
    motion[:3, :3] = np.linalg.solve(np.eye(3) - half, np.eye(3) + half)
    motion[:3, 3] = centre + shift - motion[:3, :3] @ centre
    return motion
