"""Suspicious regions of a smoothed map, and what is measured of each to score it."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.ndimage import label

from .splines import Location, logit
from .voxels import Voxels

MEASURES = ("peak", "area", "gland")
MOST_CANDIDATES = 8
EDGE = 0.5  # A region ends where the map falls to this share of its peak.
LEAST_PEAK = 0.1  # Below it, only the map's highest peak is a candidate: it gives the patient's score.
GLAND_RANGE_ML = (25.0, 90.0)  # Past these, too few patients show how the risk goes on.


@dataclass(frozen=True, eq=False)
class Candidates:
    """`labels` counts from 1, and each measure has one value a candidate.

    The measures are taken within slices, so that they mean the same on one slice as on a whole gland.
    """

    labels: np.ndarray
    measures: Location


def find_candidates(smoothed: np.ndarray, voxels: Voxels) -> Candidates:
    """Each peak with its surroundings, the highest first. The shoulder of a higher peak is not one."""
    left = np.where(voxels.mask, smoothed, -1.0)
    labels = np.zeros(left.shape, np.uint8)
    peaks, areas_mm2 = [], []
    while len(peaks) < MOST_CANDIDATES:
        top = np.unravel_index(left.argmax(), left.shape)
        peak = smoothed[top]
        if left[top] < (LEAST_PEAK if peaks else 0):
            break
        parts = cast(tuple[np.ndarray, int], label(voxels.mask & (smoothed >= EDGE * peak)))[0]
        region = parts == parts[top]
        left[region] = -1
        if not labels[region].any():
            peaks.append(peak)
            labels[region] = len(peaks)
            areas_mm2.append(region.sum(axis=(1, 2)).max() * voxels.grid.spacing_mm[1:].prod())
    gland = np.full(len(peaks), np.log(np.clip(voxels.gland_ml, *GLAND_RANGE_ML) / 50))
    return Candidates(
        labels, {"peak": logit(np.array(peaks)), "area": np.log(np.array(areas_mm2) / 100), "gland": gland}
    )
