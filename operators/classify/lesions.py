"""Suspicious regions of a smoothed map, and what is measured of each to score it."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.ndimage import distance_transform_edt, find_objects, label, zoom

from .coordinates import PIXEL_MM
from .splines import Location, logit
from .voxels import Voxels

MEASURES: tuple[str, ...] = ("peak", "width", "gland")
MOST_CANDIDATES = 8
SUBPIXELS = 4
EDGE = 0.5  # A region ends where the map falls to this share of its peak.
LEAST_EDGE = 0.05  # Or a flat map would be one wide region.
LEAST_PEAK = 0.2  # Of a lesion, so that neither the prior nor a small gland can make one.
GLAND_RANGE_ML = (25.0, 90.0)  # Past these, too few patients show how the risk goes on.


@dataclass(frozen=True, eq=False)
class Candidates:
    """`labels` counts from 1, and each measure has one value a candidate.

    The measures are taken within slices, so that they mean the same on one slice as on a whole gland.
    """

    labels: np.ndarray
    measures: Location
    faint: bool  # If so, the one candidate is the highest peak, which gives a score and is no lesion.


def find_candidates(smoothed: np.ndarray, voxels: Voxels) -> Candidates:
    """Each peak with its surroundings, the highest first. The shoulder of a higher peak is not one."""
    left = np.where(voxels.mask, smoothed, -1.0)
    labels = np.zeros(left.shape, np.uint8)
    gland = np.log(np.clip(voxels.gland_ml, *GLAND_RANGE_ML) / 50)
    rows = []
    while len(rows) < MOST_CANDIDATES:
        top = np.unravel_index(left.argmax(), left.shape)
        peak = smoothed[top]
        if left[top] < (LEAST_PEAK if rows else 0):
            break
        edge = min(max(EDGE * peak, LEAST_EDGE), peak)
        parts = cast(tuple[np.ndarray, int], label(voxels.mask & (smoothed >= edge)))[0]
        region = parts == parts[top]
        left[region] = -1
        if not labels[region].any():
            rows.append([logit(peak), np.log(_width_mm(region, smoothed - edge) / 10), gland])
            labels[region] = len(rows)
    measures = dict(zip(MEASURES, np.reshape(rows, (-1, len(MEASURES))).T, strict=True))
    return Candidates(labels, measures, faint=bool(smoothed[voxels.mask].max(initial=0) < LEAST_PEAK))


def _width_mm(region: np.ndarray, height: np.ndarray) -> float:
    """Of the largest disc that fits in a slice. Benign bands are thin however long; cancers are thick.

    The outline is where `height` crosses 0, between pixels, so that the score does not move in steps.
    """
    box = find_objects(region.astype(np.uint8))[0]
    box = (box[0], *(slice(max(part.start - 1, 0), part.stop + 1) for part in box[1:]))
    level = np.where(region[box], 1, -1) * np.abs(height[box])
    widest = 0.0
    for section in level:
        fine = np.asarray(zoom(section, SUBPIXELS, order=1, mode="nearest", grid_mode=True)) > 0
        widest = max(widest, np.asarray(distance_transform_edt(np.pad(fine, 1))).max())
    return max(2 * widest / SUBPIXELS, 1) * PIXEL_MM
