"""Least squares for a model with one scale and one other parameter, for all voxels at once.

The best scale for a given shape has a closed form. So one matrix product scores every voxel against a ladder
of shapes, and a parabola through the three best rungs gives the parameter. Nothing iterates, and there is
neither a starting value nor a local minimum.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Match:
    """Each array has one value a curve."""

    rung: np.ndarray  # The nearest shape that has a neighbour on both sides.
    offset: np.ndarray  # From that rung, between -1 and 1.
    inside: np.ndarray  # False where the best shape is the first or the last.
    projection: np.ndarray  # Of the curve on the best shape's direction. Its square is what the fit explains.

    def at_best(self, values: np.ndarray) -> np.ndarray:
        """Interpolates a quantity that has one value a shape."""
        return _parabola(values[self.rung - 1], values[self.rung], values[self.rung + 1], self.offset)


def match(curves: np.ndarray, shapes: np.ndarray) -> tuple[Match, np.ndarray]:
    """The match and the scale of `curves` (voxels, samples) among `shapes` (rungs, samples)."""
    norms = np.linalg.norm(shapes, axis=1)
    scores = curves @ (shapes / norms[:, None]).T
    best = scores.argmax(axis=1)
    rung = best.clip(1, len(shapes) - 2)
    below, middle, above = (scores[np.arange(len(curves)), rung + step] for step in (-1, 0, 1))
    bend = 2 * middle - below - above
    offset = np.divide(above - below, 2 * bend, out=(best - rung) * 1.0, where=(best == rung) & (bend > 0))
    found = Match(rung, offset, best == rung, _parabola(below, middle, above, offset))
    return found, found.projection / found.at_best(norms)


def _parabola(below: np.ndarray, middle: np.ndarray, above: np.ndarray, offset: np.ndarray) -> np.ndarray:
    return middle + offset * (above - below) / 2 + offset**2 * ((above + below) / 2 - middle)
