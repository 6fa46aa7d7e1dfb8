"""A patient's gland and maps as a list of voxels. Training, evaluation and `run` all start from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..domain.errors import DataError
from ..domain.volume import Grid, Volume
from .coordinates import coordinates, depth_mm, half_widths, working_gland
from .splines import Location, Logistic

DIFFUSION = ("adc", "highb")
LEAST_VOXELS = 30  # A map with fewer in the gland gives no reference value, and is left out.


@dataclass(frozen=True, eq=False)
class Voxels:
    """The voxels of `mask`, in the order that indexing by it gives."""

    grid: Grid
    mask: np.ndarray
    values: Mapping[str, np.ndarray]  # By parameter, NaN where missing.
    location: Location
    depth_mm: np.ndarray  # Below 0 in the margin outside the gland.
    quartiles: Mapping[str, np.ndarray]  # The three of each parameter, over the gland.
    half_widths: np.ndarray
    gland_ml: float

    def subset(self, keep: np.ndarray) -> Self:
        mask = self.mask.copy()
        mask[self.mask] = keep
        values, location = ({k: v[keep] for k, v in named.items()} for named in (self.values, self.location))
        return replace(self, mask=mask, values=values, location=location, depth_mm=self.depth_mm[keep])

    def slices(self, kept: slice) -> Self:
        """On a grid of fewer slices, which must hold every voxel."""
        grid = self.grid.cropped((kept, slice(None), slice(None)))
        return replace(self, grid=grid, mask=self.mask[kept], half_widths=self.half_widths[kept])


@dataclass(frozen=True, eq=False)
class Scene:
    """The gland, the maps and the coordinates as arrays on the working grid."""

    gland: Volume
    gland_ml: float
    maps: Mapping[str, np.ndarray]
    location: Location
    depth_mm: np.ndarray
    measured: np.ndarray  # Where there is diffusion data or, if the model uses none, any parameter.

    @property
    def coverage(self) -> float:
        return float(self.measured[self.gland.array].mean())

    def voxels(self, mask: np.ndarray) -> Voxels:
        inside = self.gland.array
        return Voxels(
            grid=self.gland.grid,
            mask=mask,
            values={name: array[mask] for name, array in self.maps.items()},
            location={name: array[mask].astype(np.float32) for name, array in self.location.items()},
            depth_mm=self.depth_mm[mask].astype(np.float32),
            quartiles={
                name: np.nanpercentile(array[inside], [25, 50, 75]) for name, array in self.maps.items()
            },
            half_widths=half_widths(self.gland.array),
            gland_ml=self.gland_ml,
        )

    def assessed(self, margin_mm: float) -> Voxels:
        return self.voxels(self.measured & (self.depth_mm > -margin_mm))


def make_scene(gland: Volume, maps: Mapping[str, Volume | None], zone: Logistic) -> Scene:
    """`maps` names every parameter of the model, with None for those that the patient lacks."""
    working = working_gland(gland)
    if np.count_nonzero(working.array) < LEAST_VOXELS:
        raise DataError(f"The gland mask holds only {gland.volume_ml:.2f} mL, too little to classify.")
    arrays = {}
    for name, volume in maps.items():
        if volume is None:
            continue
        # No parameter can be 0 or less: that is what scanners and fits write where they have no value.
        positive = np.where(volume.array > 0, volume.array, np.nan).astype(np.float32)
        array = volume.with_array(positive).resampled(working.grid).array
        known = array[working.array & np.isfinite(array)]
        if known.size >= LEAST_VOXELS:
            if np.ptp(known) <= 1e-5 * known[0]:
                raise DataError(
                    f"The {name} map has one value all over the gland, so its covariance is singular."
                )
            arrays[name] = array
    measured = np.zeros(working.grid.shape, bool)
    for name in arrays.keys() & (maps.keys() & DIFFUSION or maps.keys()):
        measured |= np.isfinite(arrays[name])
    depth = depth_mm(working)
    location = coordinates(working.array, depth)
    location["peripheral"] = zone.probability(location)
    return Scene(working, gland.volume_ml, arrays, location, depth, measured)
