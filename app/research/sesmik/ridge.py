"""The kernel ridge step, and the search for the kernels' weights."""

from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np
from scipy import linalg

RIDGES = (0.1, 0.3, 1.0, 3.0, 10.0)
WEIGHT_STEPS = (1 / 4, 1 / 8, 1 / 16, 1 / 32)


class Ridge:
    """α = (Σ β K + δ I)⁻¹ y for centred kernels. `groups` names each sample's patient."""

    def __init__(self, kernels: Sequence[np.ndarray], groups: np.ndarray) -> None:
        self.kernels = kernels
        order = np.argsort(groups, kind="stable")
        _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
        self._same_size = [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]

    def solve(self, beta: np.ndarray, delta: float, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """α, and in closed form what each sample's targets are predicted to be by the other patients'."""
        system = delta * np.eye(len(targets))
        for weight, kernel in zip(beta, self.kernels, strict=True):
            system += weight * kernel
        inverse = linalg.inv(system, overwrite_a=True)
        alpha, held_out = inverse @ targets, targets.copy()
        for members in self._same_size:
            held_out[members] -= np.linalg.solve(
                inverse[members[:, :, None], members[:, None]], alpha[members]
            )
        return alpha, held_out


def choose_weights(
    ridge: Ridge, labels: np.ndarray, beta: np.ndarray | None, delta: float | None
) -> tuple[np.ndarray, float]:
    """Those of β and δ that are None, such that other patients predict each one's labels best."""
    indicators = (labels[:, None] == np.unique(labels)).astype(float)
    indicators -= indicators.mean(axis=0)

    def error(weights: np.ndarray, penalty: float) -> float:
        return float(np.square(ridge.solve(weights, penalty, indicators)[1] - indicators).sum())

    start = np.full(len(ridge.kernels), 1 / len(ridge.kernels)) if beta is None else beta
    penalty = delta or min(RIDGES, key=lambda penalty: error(start, penalty))
    if beta is None:
        beta = coarse_to_fine(lambda weights: error(weights, penalty), start)
    return beta, penalty


def coarse_to_fine(error: Callable[[np.ndarray], float], start: np.ndarray) -> np.ndarray:
    """Descends on the simplex: moves weight between two channels while that helps, in ever smaller steps."""
    best, least = start, error(start)
    for step in WEIGHT_STEPS:
        while True:
            before = least
            for giver, taker in permutations(range(len(start)), 2):
                if moved := min(step, best[giver]):
                    trial = best.copy()
                    trial[[giver, taker]] += (-moved, moved)
                    if (found := error(trial)) < least * (1 - 1e-6):
                        best, least = trial, found
            if least == before:
                break
    return best
