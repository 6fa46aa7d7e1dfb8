"""The signal of a spoiled gradient echo in its steady state, and what can be solved from it."""

import numpy as np
from numpy.typing import ArrayLike

from .matching import match

R1_LADDER_PER_S = np.geomspace(0.05, 100, 96)


def spoiled_signal(r1_per_s: ArrayLike, flip_deg: ArrayLike, tr_ms: ArrayLike) -> np.ndarray:
    """For a magnetisation of 1."""
    flip, relaxed = np.radians(flip_deg), np.exp(-np.multiply(r1_per_s, tr_ms) / 1000)
    return np.sin(flip) * (1 - relaxed) / (1 - np.cos(flip) * relaxed)


def fit_r1_per_s(signals: np.ndarray, flips_deg: ArrayLike, trs_ms: ArrayLike) -> np.ndarray:
    """From `signals` (voxels, images) that differ in flip angle or TR. NaN where no R1 fits."""
    found, _ = match(signals, spoiled_signal(R1_LADDER_PER_S[:, None], flips_deg, trs_ms))
    return np.where(found.inside, found.at_best(R1_LADDER_PER_S), np.nan)


def ceiling(r1_per_s: ArrayLike, flip_deg: float, tr_ms: float) -> np.ndarray:
    """The ratio to the baseline that no amount of contrast agent takes the signal past."""
    return np.sin(np.radians(flip_deg)) / spoiled_signal(r1_per_s, flip_deg, tr_ms)


def r1_rise_per_s(ratios: np.ndarray, r1_per_s: ArrayLike, flip_deg: float, tr_ms: float) -> np.ndarray:
    """From the signal's ratios to its baseline, at which the rate was `r1_per_s`. NaN past the ceiling."""
    share = ratios / ceiling(r1_per_s, flip_deg, tr_ms)
    share[share >= 1] = np.nan
    return np.log((1 - share * np.cos(np.radians(flip_deg))) / (1 - share)) * (1000 / tr_ms) - r1_per_s
