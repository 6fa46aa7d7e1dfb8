"""The paper's samples: the voxels of the spectroscopy's grid, with the images pooled over each."""

from collections.abc import Mapping

import numpy as np

from ..domain.volume import Grid, Volume
from . import texture
from .pooling import Features, in_channel, ranks, region_means
from .spectra import spectral_features
from .spectroscopy import Spectroscopy

MIN_GLAND_SHARE = 0.3
MARGIN_MM = 3.0
MAP_CHANNELS = {"diffusion": ("adc", "highb"), "dce": ("ktrans", "kep", "ve", "augc90")}
ABSOLUTE = ("adc",)  # The others are taken relative to the gland's median, since their scale varies.


def plain_grid(gland: Volume, size_mm: np.ndarray) -> Grid:
    """Metavoxels for a study without spectroscopy."""
    upright = gland.upright()
    return upright.grid.cropped(upright.bounding_box(margin_mm=float(size_mm.max()) / 2)).respaced(size_mm)


class Metavoxels:
    """Those voxels of `grid` that lie in the gland. `voxels` are their indices into the flattened grid."""

    def __init__(self, grid: Grid, gland: Volume) -> None:
        upright = gland.upright()
        box = upright.grid.cropped(upright.bounding_box(MARGIN_MM))
        self.grid = grid
        self.gland = gland.resampled(box.respaced([box.spacing_mm[0], texture.PIXEL_MM, texture.PIXEL_MM]))
        numbers = Volume(np.arange(1, np.prod(grid.shape) + 1, dtype=np.int32).reshape(grid.shape), grid)
        regions = numbers.resampled(self.gland.grid).array * self.gland.array
        gland_ml = (
            np.bincount(regions.ravel(), minlength=numbers.array.size + 1)[1:] * self.gland.grid.voxel_ml
        )
        self.voxels = np.flatnonzero(gland_ml >= MIN_GLAND_SHARE * grid.voxel_ml)
        renumbered = np.zeros(numbers.array.size + 1, np.int32)
        renumbered[self.voxels + 1] = np.arange(1, len(self) + 1)
        self._regions = renumbered[regions]

    def __len__(self) -> int:
        return len(self.voxels)

    def means(self, volume: Volume) -> np.ndarray:
        """Over the gland in each metavoxel. Of a mask, that is the share it fills."""
        return self._pooled(volume.resampled(self.gland.grid).array)

    def overlap_ml(self, mask: Volume) -> np.ndarray:
        inside = self._regions[mask.resampled(self.gland.grid).array]
        return np.bincount(inside, minlength=len(self) + 1)[1:] * self.gland.grid.voxel_ml

    def features(self, images: Mapping[str, Volume], spectroscopy: Spectroscopy | None = None) -> Features:
        """`images` are the T2w and the parameter maps by name. `spectroscopy` lies on this grid."""
        features = spectral_features(spectroscopy, self.voxels) if spectroscopy else {}
        if "t2w" in images:
            features |= in_channel("t2w", self._texture(images["t2w"].resampled(self.gland.grid).array))
        for channel, names in MAP_CHANNELS.items():
            for name in (name for name in names if name in images):
                features |= in_channel(
                    channel, self._moments(name, images[name].resampled(self.gland.grid).array)
                )
        return features

    def _pooled(self, image: np.ndarray) -> np.ndarray:
        return region_means(image, self._regions, len(self))

    def _in_gland(self, image: np.ndarray) -> np.ndarray:
        return image[self.gland.array & np.isfinite(image)]

    def _texture(self, t2w: np.ndarray) -> Features:
        if not (tissue := self._in_gland(t2w)).size:
            return {}
        features = texture.texture(ranks(t2w, tissue), self._regions, len(self))
        whole = self._pooled(np.isfinite(t2w)) > 0.95
        return {name: np.where(whole, values, np.nan) for name, values in features.items()}

    def _moments(self, name: str, image: np.ndarray) -> Features:
        if not (tissue := self._in_gland(image)).size:
            return {}
        if name not in ABSOLUTE:
            median = np.median(tissue)
            image = np.log1p(np.maximum(image, 0) / (median if median > 0 else np.nan))
        mean = self._pooled(image)
        deviation = np.sqrt(np.maximum(self._pooled(image.astype(float) ** 2) - mean**2, 0))
        return {f"{name}_mean": mean, f"{name}_deviation": deviation}


def on_grid(
    values: np.ndarray, voxels: np.ndarray, shape: tuple[int, ...], empty: float = np.nan
) -> np.ndarray:
    """One value a metavoxel, as an array of the grid's shape."""
    grid = np.full(shape, empty)
    grid.flat[voxels] = values
    return grid
