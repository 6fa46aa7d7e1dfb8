"""Voxels and where they lie. Arrays are indexed (slice, row, column); positions are LPS millimetres."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike

SAME_POSITION_MM = 0.01
LPS_OF_ARRAY_AXES = (2, 1, 0)  # An upright array runs towards the head, the back and the left.

Box = tuple[slice, ...]


@dataclass(frozen=True, eq=False)
class Grid:
    """A lattice of voxels. `affine` (4, 4) takes (slice, row, column, 1) to a voxel's centre."""

    shape: tuple[int, ...]
    affine: np.ndarray

    @property
    def spacing_mm(self) -> np.ndarray:
        """Between slices, rows and columns."""
        return np.linalg.norm(self.affine[:3, :3], axis=0)

    @property
    def axes(self) -> np.ndarray:
        """(3, 3): each column is the unit direction of one array axis."""
        return self.affine[:3, :3] / self.spacing_mm

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine[:3, :3]))) / 1000

    def to_lps_mm(self, indices: ArrayLike) -> np.ndarray:
        """Positions (..., 3) of array indices (..., 3)."""
        return np.asarray(indices) @ self.affine[:3, :3].T + self.affine[:3, 3]

    def to_index(self, lps_mm: ArrayLike) -> np.ndarray:
        """Fractional array indices (..., 3) of positions (..., 3)."""
        return (np.asarray(lps_mm) - self.affine[:3, 3]) @ np.linalg.inv(self.affine[:3, :3]).T

    def span_on(self, other: Grid, beyond: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The least and greatest indices in `other` of this grid's voxels, and of `beyond` more all round."""
        corners = list(product(*((-beyond, size - 1 + beyond) for size in self.shape)))
        indices = other.to_index(self.to_lps_mm(corners))
        return indices.min(axis=0), indices.max(axis=0)

    def matches(self, other: Grid) -> bool:
        corners = np.vstack([np.zeros(3), np.diag(self.shape)])
        apart_mm = np.abs(self.to_lps_mm(corners) - other.to_lps_mm(corners)).max()
        return self.shape == other.shape and bool(apart_mm < SAME_POSITION_MM)

    def cropped(self, box: Box) -> Grid:
        kept = [range(size)[part] for size, part in zip(self.shape, box, strict=True)]
        return self.remapped([len(r) for r in kept], [r.start for r in kept], [r.step for r in kept])

    def respaced(self, spacing_mm: ArrayLike) -> Grid:
        """The same field of view, about the same centre, at another spacing."""
        step = np.asarray(spacing_mm) / self.spacing_mm
        shape = np.maximum(np.round(self.shape / step), 1)
        return self.remapped(shape, (np.array(self.shape) - 1 - (shape - 1) * step) / 2, step)

    def moved(self, motion: np.ndarray) -> Grid:
        """The lattice after `motion` (4, 4), which takes LPS positions to LPS positions."""
        return Grid(self.shape, motion @ self.affine)

    def remapped(self, shape: ArrayLike, start: ArrayLike, step: ArrayLike) -> Grid:
        """A lattice of `shape` whose first voxel and steps are given in this one's indices."""
        new_to_old = np.diag(np.append(step, 1.0))
        new_to_old[:3, 3] = start
        return Grid(tuple(int(size) for size in np.asarray(shape)), self.affine @ new_to_old)

    @classmethod
    def from_sitk(cls, image: sitk.Image | sitk.ImageFileReader) -> Grid:
        affine = np.eye(4)
        affine[:3, :3] = (np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing())[:, ::-1]
        affine[:3, 3] = image.GetOrigin()
        return cls(image.GetSize()[::-1], affine)


@dataclass(frozen=True, eq=False)
class Volume:
    """Values on a grid. Masks are boolean and labels integer. Measurements are float, NaN where missing."""

    array: np.ndarray
    grid: Grid

    def with_array(self, array: np.ndarray) -> Volume:
        return Volume(array, self.grid)

    def moved(self, motion: np.ndarray) -> Volume:
        """The same voxels in another place, with no interpolation."""
        return Volume(self.array, self.grid.moved(motion))

    def cropped(self, box: Box) -> Volume:
        return Volume(self.array[box], self.grid.cropped(box))

    @property
    def volume_ml(self) -> float:
        """Of the voxels that are not zero."""
        return int(np.count_nonzero(self.array)) * self.grid.voxel_ml

    def bounding_box(self, margin_mm: float = 0.0) -> Box:
        """The box around the voxels that are not zero, of which there must be one."""
        margins = np.ceil(margin_mm / self.grid.spacing_mm - 1e-3).astype(int)
        box = []
        for axis, margin in enumerate(margins):
            used = np.flatnonzero(self.array.any(axis=tuple({0, 1, 2} - {axis})))
            end = min(used[-1] + 1 + margin, self.grid.shape[axis])
            box.append(slice(int(max(used[0] - margin, 0)), int(end)))
        return tuple(box)

    def upright(self) -> Volume:
        """The same voxels, reordered so that the axes run most nearly to the head, the back and the left."""
        cosines = self.grid.axes[LPS_OF_ARRAY_AXES, :]
        order = max(permutations(range(3)), key=lambda axes: np.abs(cosines[range(3), axes]).sum())
        array = self.array.transpose(order)
        turned = Volume(array, Grid(array.shape, self.grid.affine[:, [*order, 3]]))
        return turned.cropped(tuple(slice(None, None, 1 if c > 0 else -1) for c in cosines[range(3), order]))

    def resampled(self, grid: Grid) -> Volume:
        """On another grid.

        Masks and labels take the nearest voxel, and are zero outside their field of view. Measurements are
        interpolated linearly among the known voxels, and are NaN where the nearest one is missing or outside.
        """
        if self.grid.matches(grid):
            return Volume(self.array, grid)
        if self.array.dtype.kind != "f":
            return Volume(self._sample(grid, sitk.sitkNearestNeighbor, 0).astype(self.array.dtype), grid)
        known = np.isfinite(self.array)
        if known.all():
            return Volume(self._sample(grid, sitk.sitkLinear, np.nan), grid)
        total = self.with_array(np.where(known, self.array, 0))._sample(grid, sitk.sitkLinear, 0)
        weight = self.with_array(known.astype(total.dtype))._sample(grid, sitk.sitkLinear, 0)
        near = self.with_array(known).resampled(grid).array
        return Volume(np.divide(total, weight, out=np.full_like(total, np.nan), where=near), grid)

    def _sample(self, grid: Grid, interpolator: int, outside: float) -> np.ndarray:
        """ITK is given only the part of `grid` that this volume can reach."""
        low, high = self.grid.span_on(grid, beyond=1)
        starts = np.clip(np.floor(low), 0, np.array(grid.shape) - 1).astype(int)
        stops = np.clip(np.ceil(high), starts + 1, grid.shape).astype(int)
        box = tuple(map(slice, starts, stops))
        part = self._sample_all(grid.cropped(box), interpolator, outside)
        if part.shape == grid.shape:
            return part
        whole = np.full(grid.shape, outside, part.dtype)
        whole[box] = part
        return whole

    def _sample_all(self, grid: Grid, interpolator: int, outside: float) -> np.ndarray:
        image = self.to_sitk()
        origin, spacing, direction = _sitk_geometry(grid)
        size = [int(count) for count in grid.shape[::-1]]
        sampled = sitk.Resample(
            image, size, sitk.Transform(), interpolator, origin, spacing, direction, outside
        )
        return sitk.GetArrayFromImage(sampled)

    def to_sitk(self) -> sitk.Image:
        image = sitk.GetImageFromArray(
            self.array.astype(np.uint8) if self.array.dtype == bool else self.array
        )
        origin, spacing, direction = _sitk_geometry(self.grid)
        image.SetOrigin(origin)
        image.SetSpacing(spacing)
        image.SetDirection(direction)
        return image

    @classmethod
    def from_sitk(cls, image: sitk.Image) -> Volume:
        return cls(sitk.GetArrayFromImage(image), Grid.from_sitk(image))


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """The overlap of two boolean masks, from 0 to 1."""
    return float(2 * (first & second).sum() / max(first.sum() + second.sum(), 1))


def _sitk_geometry(grid: Grid) -> tuple[list[float], list[float], list[float]]:
    return grid.affine[:3, 3].tolist(), grid.spacing_mm[::-1].tolist(), grid.axes[:, ::-1].ravel().tolist()
