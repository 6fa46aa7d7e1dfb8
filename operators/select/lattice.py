"""Puts parallel images on a grid. A lost slice stays a gap: nothing is ever restacked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..domain.study import Frame, Plane
from ..domain.volume import Grid

SAME_SLICE_MM = 0.1
SPACING_TOLERANCE = 0.1  # Of the distance between slices.
DRIFT_TOLERANCE = 0.5  # Of a pixel.
SAME_COSINE = 2e-3
SAME_PIXEL_MM = 1e-3
MAX_SLICES_PER_FOUND = 3
MAX_IMAGE_SIDE = 4096
MAX_VOLUME_VOXELS = 100_000_000


@dataclass(frozen=True, eq=False)
class Lattice:
    grid: Grid  # Its slices rise along the normal of the image plane.
    slices: dict[tuple[float, ...], int]  # By position.
    fault: str | None  # Why the images are no volume.


def same_plane(one: Plane, other: Plane) -> bool:
    return one == other or (
        one.shape == other.shape
        and all(abs(a - b) < SAME_COSINE for a, b in zip(one.orientation, other.orientation, strict=True))
        and all(abs(a - b) < SAME_PIXEL_MM for a, b in zip(one.spacing_mm, other.spacing_mm, strict=True))
    )


def lattice_of(frames: Sequence[Frame]) -> Lattice:
    first = frames[0]
    positions = frozenset(frame.position_mm for frame in frames)
    return _lattice(first.plane, positions, first.thickness_mm, first.slice_spacing_mm)


@lru_cache(maxsize=64)  # The phases of a DCE are many series on one grid.
def _lattice(
    plane: Plane, places: frozenset[tuple[float, ...]], thickness_mm: float | None, declared_mm: float | None
) -> Lattice:
    along_row, down_column = (v / np.linalg.norm(v) for v in np.reshape(plane.orientation, (2, 3)))
    normal = np.cross(along_row, down_column)
    normal /= np.linalg.norm(normal)
    ordered = sorted(places, key=lambda place: (float(normal @ place), place))
    offsets = np.array(ordered) - ordered[0]
    heights = offsets @ normal
    gaps = np.diff(heights)
    step = _step(np.sort(gaps[gaps > SAME_SLICE_MM]), thickness_mm, declared_mm)
    indices = np.append(0, np.cumsum(np.round(gaps / step))).astype(int)
    step = heights[-1] / indices[-1] if indices[-1] else step

    shape = int(indices[-1]) + 1, *plane.shape
    fault = None
    if max(plane.shape) > MAX_IMAGE_SIDE:
        fault = "its images have {} × {} pixels, more than the limit of {} a side".format(
            *plane.shape, MAX_IMAGE_SIDE
        )
    elif np.abs(offsets - np.outer(heights, normal)).max() > DRIFT_TOLERANCE * min(plane.spacing_mm):
        fault = "its slices are shifted against each other"
    elif np.abs(heights - indices * step).max() > max(SPACING_TOLERANCE * step, SAME_SLICE_MM):
        fault = "its slices are unevenly spaced"
    elif indices[-1] >= MAX_SLICES_PER_FOUND * len(set(indices)):
        fault = "most of its slices are missing"
    elif math.prod(shape) > MAX_VOLUME_VOXELS:
        fault = f"it has {math.prod(shape):,} voxels, more than the limit of {MAX_VOLUME_VOXELS:,}"
    affine = np.eye(4)
    row_mm, column_mm = plane.spacing_mm
    affine[:3] = np.column_stack([normal * step, down_column * row_mm, along_row * column_mm, ordered[0]])
    return Lattice(Grid(shape, affine), dict(zip(ordered, indices.tolist(), strict=True)), fault)


def _step(gaps: np.ndarray, thickness_mm: float | None, declared_mm: float | None) -> float:
    if not len(gaps):
        return max(abs(declared_mm or thickness_mm or 1), SAME_SLICE_MM)
    step = float(gaps[(len(gaps) - 1) // 4])
    # With one of two interleaved passes lost, the rest is evenly spaced, and only the header shows it.
    believable = declared_mm and thickness_mm and declared_mm >= thickness_mm > 0
    if declared_mm and believable and abs(step / declared_mm - 2) < SPACING_TOLERANCE:
        return step / 2
    return step
