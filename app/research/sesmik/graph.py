"""The label-adjusted graph of the samples, and its embedding."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import eigsh

from ....operators.grade.ppmm import UNKNOWN

DENSE_UP_TO = 400  # Samples. Above it, Lanczos iteration is the quicker solver.


def affinity(kernels: Sequence[np.ndarray], labels: np.ndarray) -> np.ndarray:
    """γ(1 + γ) where two labels agree, γ(1 - γ) where they differ, and γ where either is unknown.

    It is averaged over the channels that both samples have. No sample is joined to itself.
    """
    known = labels != UNKNOWN
    sign = (2 * (labels[:, None] == labels).astype(np.int8) - 1) * (known[:, None] & known)
    total, shared = np.zeros(sign.shape), np.zeros(sign.shape, np.int16)
    for gamma in kernels:
        both = np.isfinite(gamma)
        np.add(total, gamma * (1 + sign * gamma), out=total, where=both)
        shared += both
    total /= np.maximum(shared, 1)
    np.fill_diagonal(total, 0)
    return total


def embed_graph(weights: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading solutions of W y = λ D y after the constant one: λ, and y as columns with yᵀ D y = 1."""
    count = len(weights)
    root = np.sqrt(np.maximum(weights.sum(axis=1), np.finfo(float).eps))[:, None]
    normalised = weights / root / root.T
    if count <= max(DENSE_UP_TO, 4 * dimensions):
        values, vectors = linalg.eigh(normalised, subset_by_index=(count - dimensions - 1, count - 1))
    else:
        values, vectors = eigsh(normalised, dimensions + 1, which="LA", v0=np.cos(np.arange(count)))
    order = np.argsort(-values)[1:]
    vectors = vectors[:, order] / root
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), range(dimensions)])
    return values[order], vectors * signs
