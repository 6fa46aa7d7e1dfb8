"""The probabilistic pairwise Markov model: a prior, counted from training labels, that neighbours agree.

Grids are (slices, rows, columns). A metavoxel's neighbours are the six that share a face with it.
"""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage, special

UNKNOWN = -1
MAX_SWEEPS = 50
FACES = ndimage.generate_binary_structure(3, 1).astype(float)
FACES[1, 1, 1] = 0


def _neighbours(mask: np.ndarray) -> np.ndarray:
    return ndimage.convolve(mask.astype(float), FACES, mode="constant")


def count_pairs(label_grids: Iterable[np.ndarray]) -> np.ndarray:
    """(2, 2): the probability of a neighbour's label (column), given a metavoxel's own (row)."""
    pairs = np.ones((2, 2))  # So that a pair never seen is unlikely, and not impossible.
    for labels in label_grids:
        for theirs in (0, 1):
            around = _neighbours(labels == theirs)
            pairs[:, theirs] += [around[labels == own].sum() for own in (0, 1)]
    return pairs / pairs.sum(axis=1, keepdims=True)


def with_neighbours(probability: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each metavoxel's probability given its neighbours' labels, found by iterated conditional modes.

    `probability` is NaN where there is no sample, and so is the result.
    """
    own = special.logit(np.clip(probability, 1e-4, 1 - 1e-4))
    from_benign, from_cancer = np.log(pairs[1] / pairs[0])
    around = _neighbours(np.isfinite(own))
    black = np.indices(own.shape).sum(axis=0) % 2 == 0

    def log_odds(cancer: np.ndarray) -> np.ndarray:
        return own + around * from_benign + _neighbours(cancer) * (from_cancer - from_benign)

    cancer = own > 0
    for _ in range(MAX_SWEEPS):
        before = cancer
        for colour in (black, ~black):  # No two of one colour are neighbours, so they can change together.
            cancer = np.where(colour, log_odds(cancer) > 0, cancer)
        if (cancer == before).all():
            break
    return special.expit(log_odds(cancer))
