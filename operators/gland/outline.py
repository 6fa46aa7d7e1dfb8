"""Outlines the gland on a T2-weighted image."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage, special

from ..domain.errors import DataError
from ..domain.volume import Volume
from .network import load_network, log_odds
from .network_input import network_input

CONTEXT_MM = 26.0
EDGE_MM = 4.0
NOT_FOUND = "No prostate was found in the T2-weighted image."


@dataclass(frozen=True, eq=False)
class Outline:
    gland: Volume  # Boolean, on the T2w's grid.
    certainty: float  # The Dice coefficient that the network itself expects.


def outline_gland(t2w: Volume, model_folder: Path) -> Outline:
    """Finds the gland in the whole image, then averages two closer looks at it, one of them mirrored."""
    network = load_network(model_folder)
    image = network_input(t2w)
    located = _surest_region(log_odds(network, image)).resampled(image.grid)
    if not located.array.any():
        raise DataError(NOT_FOUND)
    near = image.cropped(located.bounding_box(CONTEXT_MM))
    looks = [log_odds(network, near, mirrored=mirrored) for mirrored in (False, True)]
    mean = looks[0].with_array(np.mean([look.array for look in looks], axis=0))
    region = _surest_region(mean)
    chance = np.mean([special.expit(look.array) for look in looks], axis=0)
    certainty = 2 * chance[region.array].sum() / (chance.sum() + region.array.sum())

    beside = ndimage.binary_dilation(region.array, np.ones((3, 3, 3)))
    alone = mean.with_array(np.where(beside, mean.array, -np.abs(mean.array)))
    fine = alone.cropped(region.bounding_box(EDGE_MM)).resampled(t2w.grid)
    return Outline(fine.with_array(fine.array > 0), float(certainty))


def _surest_region(odds: Volume) -> Volume:
    """The connected region with the most evidence, its holes filled."""
    labels, count = ndimage.label(odds.array > 0)  # pyright: ignore[reportGeneralTypeIssues]
    if not count:
        raise DataError(NOT_FOUND)
    evidence = np.bincount(labels.ravel(), odds.array.ravel())
    return odds.with_array(np.asarray(ndimage.binary_fill_holes(labels == 1 + evidence[1:].argmax())))
