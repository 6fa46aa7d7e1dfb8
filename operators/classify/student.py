"""The posterior predictive density of one class of tissue: equations 10, 18 and 20 of Jin et al."""

from collections.abc import Iterator
from math import lgamma, log, pi

import numpy as np

from ..domain.options import Options
from .splines import Array, Location, Term, design


def missing_patterns(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each pattern of NaN in `values` (features, voxels): the features known, and the voxels."""
    known = np.isfinite(values)
    codes = (1 << np.arange(len(values))) @ known
    for code in np.flatnonzero(np.bincount(codes)):
        voxels = np.flatnonzero(codes == code)
        yield np.flatnonzero(known[:, voxels[0]]), voxels


class StudentT(Options):
    """With x the terms at a place: centre xᵀ`coefficients`, and scale (1 + xᵀ`leverage` x) `scale`."""

    terms: tuple[Term, ...]
    coefficients: Array  # (terms, features)
    leverage: Array  # (terms, terms)
    scale: Array  # (features, features)
    degrees: float

    def log_density(self, values: np.ndarray, location: Location) -> np.ndarray:
        """Of `values` (features, voxels). A NaN is integrated out, which leaves the same t on the rest."""
        x = design(self.terms, location)
        residuals = values - self.coefficients.T @ x
        inflation = 1 + (self.leverage @ x * x).sum(axis=0)
        result = np.zeros(values.shape[1])
        for known, voxels in missing_patterns(values):
            count, degrees, widened = len(known), self.degrees, inflation[voxels]
            root = np.linalg.cholesky(self.scale[known][:, known])
            distance = np.square(np.linalg.inv(root) @ residuals[known].take(voxels, axis=1)).sum(axis=0)
            result[voxels] = (
                lgamma((degrees + count) / 2)
                - lgamma(degrees / 2)
                - count / 2 * log(degrees * pi)
                - np.log(root.diagonal()).sum()
                - count / 2 * np.log(widened)
                - (degrees + count) / 2 * np.log1p(distance / (degrees * widened))
            )
        return result
