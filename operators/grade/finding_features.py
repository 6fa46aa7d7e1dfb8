"""The features of a finding, which is a point in a study.

Those of images are made of ranks inside a patch about the point. So no change of scale alters them, even a
histogram equalisation, and neither does anything outside the patch.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ..domain.result import Zone
from ..domain.volume import Volume
from . import texture
from .patches import DOWN, RADIUS, RIGHT, patch_at
from .pooling import Features, in_channel, ranks
from .spectra import spectral_features
from .spectroscopy import Spectroscopy

IMAGES = ("t2w", "adc", "highb", "ktrans")
MAP_PIXEL_MM = 2.0  # Sizes below are in such pixels.
REACH = 3.0  # How far from the point the focus may lie.
SCALES = {"fine": 0.7, "coarse": 2.0}
DISC = RADIUS <= 15
TEXTURE_DISC = RADIUS <= 10  # In the T2w's finer pixels.
MIN_KNOWN_SHARE = 0.3
TOP_RANK = 0.998
TISSUE_RANK = 0.6
PERIPHERAL_SHARE = {"peripheral": 1.0, "central": 0.0, None: 0.6}  # With no zone given, the usual mix.


def finding_features(
    images: Mapping[str, Volume],
    lps_mm: ArrayLike,
    zone: Zone | None = None,
    spectroscopy: Sequence[Spectroscopy] = (),
) -> Features:
    """One sample. A channel is left out if its images are not there, or do not cover the point."""
    features: Features = {}
    maps = {name: _map_patch(images[name], lps_mm) for name in IMAGES[1:] if name in images}
    adc, highb, ktrans = (maps.get(name) for name in IMAGES[1:])
    if "t2w" in images:
        t2w = patch_at(images["t2w"], lps_mm, texture.PIXEL_MM)
        if np.ptp(t2w) > 0:
            features |= in_channel("t2w", texture.texture(ranks(t2w, t2w)[None], TEXTURE_DISC[None] * 1, 1))
    if adc is not None and highb is not None:
        # The zone shares their kernel, since a small focus means much in one zone and little in the other.
        peripheral = np.array(PERIPHERAL_SHARE[zone])
        zones = {"peripheral": peripheral, "central": 1 - peripheral}
        features |= in_channel("diffusion", _diffusion(adc, highb) | zones)
    if ktrans is not None:
        features |= in_channel("dce", _hot_spot(ranks(ktrans, ktrans[DISC]))[0])
    for scan in sorted(spectroscopy, key=lambda scan: scan.grid.voxel_ml):
        index = np.round(scan.grid.to_index(lps_mm)).astype(int)
        if ((index >= 0) & (index < scan.grid.shape)).all():
            features |= spectral_features(scan, np.array([np.ravel_multi_index(index, scan.grid.shape)]))
            break
    return {name: np.reshape(value, 1) for name, value in features.items()}


def _map_patch(volume: Volume, lps_mm: ArrayLike) -> np.ndarray | None:
    """Where nothing was measured it is 0, as scanners write it where there is no signal."""
    patch = patch_at(volume, lps_mm, MAP_PIXEL_MM)
    known = np.isfinite(patch)
    if known[RADIUS <= REACH].mean() < 0.5 or known[DISC].mean() < MIN_KNOWN_SHARE:
        return None
    patch = np.where(known, patch, min(patch[known].min(), 0))
    return patch if np.ptp(patch[DISC]) > 0 else None


def _peak(image: np.ndarray, scale: float) -> np.ndarray:
    return ndimage.gaussian_filter(image, scale)[RADIUS <= REACH].max()


def _mean(image: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (image * weights).sum() / max(weights.sum(), 1e-9)


def _near(distance: np.ndarray, scale: float) -> np.ndarray:
    return np.exp(-0.5 * (distance / scale) ** 2)


def _hot_spot(rank: np.ndarray) -> tuple[Features, np.ndarray]:
    """How far the brightest focus near the point stands out, and each pixel's distance from that focus."""
    rarity = -np.log(1 - np.minimum(rank, TOP_RANK))
    appeal = np.where(RADIUS <= REACH, ndimage.gaussian_filter(rarity, 1.0) - 0.02 * RADIUS**2, -np.inf)
    distance = np.hypot(DOWN - DOWN.flat[appeal.argmax()], RIGHT - RIGHT.flat[appeal.argmax()])
    features = {f"peak_{name}": _peak(rarity, scale) for name, scale in SCALES.items()}
    for percent in (3, 15):
        features[f"share_of_top_{percent}"] = _mean(_near(distance, 3), DISC & (rank > 1 - percent / 100))
    features["contrast"] = _mean(rarity, _near(distance, 1)) - _mean(rarity, np.abs(distance - 4.5) < 1.5)
    return features, distance


def _diffusion(adc: np.ndarray, highb: np.ndarray) -> Features:
    bright, free = ranks(highb, highb[DISC]), ranks(adc, adc[DISC])
    features, distance = _hot_spot(bright)

    # Fat and air have a low ADC too, so it is ranked among the pixels that give a signal.
    in_tissue = ranks(adc, adc[DISC & (bright >= min(TISSUE_RANK, bright[DISC].max()))])
    features |= {f"adc_{name}": _mean(in_tissue, _near(distance, scale)) for name, scale in SCALES.items()}
    rim = (np.abs(distance - 4.5) < 1.5) * bright**3
    features["adc_contrast"] = _mean(in_tissue, rim) - _mean(in_tissue, _near(distance, 1))

    # The two fall together across the capsule, and go opposite ways inside the gland.
    close = distance <= 4
    a, b = (rank[close] - rank[close].mean() for rank in (free, bright))
    features["agreement"] = a @ b / max(np.sqrt((a @ a) * (b @ b)), 1e-9)

    # A small gland, in which cancer is likelier, is one solid patch; a large one is broken up by nodules.
    both = ndimage.gaussian_filter(np.minimum(free, bright), 1.0)
    top = both > np.quantile(both, 0.75)
    features["gland_compactness"] = _mean(ndimage.gaussian_filter(top.astype(float), 2.0), top)

    gland = DISC * ndimage.gaussian_filter(free * bright, 1.0) ** 2
    behind, beside = _mean(DOWN, gland), _mean(RIGHT, gland)
    return features | {
        "gland_behind": behind,
        "gland_beside": np.abs(beside),
        "gland_distance": np.hypot(behind, beside),
        "gland_size": np.sqrt(_mean((DOWN - behind) ** 2 + (RIGHT - beside) ** 2, gland)),
    }
