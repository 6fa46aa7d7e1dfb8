"""The standard and extended Tofts models: C(t) = vp Cp(t) + Ktrans ∫ Cp(s) exp(-kep (t - s)) ds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .input_function import STEP_S, InputFunction
from .matching import match

KEP_LADDER_PER_MIN = np.geomspace(0.01, 20, 40)
VOXELS_AT_ONCE = 4096  # So that their scores stay in the processor's cache.
LEAST_EXPLAINED = 0.5  # Of the curve's sum of squares.


@dataclass(frozen=True, eq=False)
class ToftsFit:
    """One value a voxel, before any is judged."""

    ktrans_per_min: np.ndarray
    kep_per_min: np.ndarray
    vp: np.ndarray
    arrival_s: np.ndarray
    explained: np.ndarray  # The share of the curve's sum of squares.

    def physical(self, duration_s: float) -> dict[str, np.ndarray]:
        """Ktrans, kep and ve, NaN where the fit failed or is unphysical.

        A curve that is still rising straight after `duration_s` has a sound Ktrans, which is its slope,
        but says nothing of kep and ve.
        """
        ktrans, kep = self.ktrans_per_min, self.kep_per_min
        ve = ktrans / kep
        fitted = (self.explained >= LEAST_EXPLAINED) & (ktrans > 0) & (kep < KEP_LADDER_PER_MIN[-2])
        whole = fitted & (ve + self.vp <= 1) & (kep > KEP_LADDER_PER_MIN[1])
        rising = fitted & (np.maximum(kep, ktrans) * duration_s / 60 < 1) & (self.vp < 1)
        return {
            "ktrans": np.where(whole | rising, ktrans, np.nan),
            "kep": np.where(whole, kep, np.nan),
            "ve": np.where(whole, ve, np.nan),
        }


def fit_tofts(
    curves_mm: np.ndarray,
    times_s: np.ndarray,
    plasma: InputFunction,
    *,
    arrivals_s: Sequence[float] | np.ndarray = (0.0,),
    extended: bool = False,
) -> ToftsFit:
    """Least squares for `curves_mm` (voxels, times). Each voxel takes the best of `arrivals_s`."""
    fine_s, responses = _responses(plasma, times_s[-1] - min(arrivals_s))
    best = np.zeros((5, len(curves_mm)))
    best[:2] = np.nan
    for arrival_s in arrivals_s:
        shapes = np.array([np.interp(times_s - arrival_s, fine_s, response) for response in responses])
        vascular = plasma.at(times_s - arrival_s)
        for start in range(0, len(curves_mm), VOXELS_AT_ONCE):
            part = slice(start, start + VOXELS_AT_ONCE)
            fit = _standard(curves_mm[part], shapes)
            if extended:
                with_vessels = _extended(curves_mm[part], shapes, vascular)
                fit = np.where((with_vessels[2] > 0) & (with_vessels[0] > 0), with_vessels, fit)
            fit = np.insert(fit, 3, arrival_s, axis=0)
            np.copyto(best[:, part], fit, where=fit[4] > best[4, part])
    best[4] /= np.einsum("vt,vt->v", curves_mm, curves_mm) + np.finfo(float).tiny
    return ToftsFit(*best)


def _responses(plasma: InputFunction, duration_s: float) -> tuple[np.ndarray, np.ndarray]:
    """Fine times, and at those the concentration (rungs, times) for a Ktrans of 1/min and each kep."""
    since_s = np.arange(0, duration_s - plasma.times_s[0] + 2 * STEP_S, STEP_S)
    fine_s = plasma.times_s[0] + since_s
    supply, decay = plasma.at(fine_s), np.exp(-np.outer(KEP_LADDER_PER_MIN, since_s / 60))
    size = 1 << (2 * len(fine_s)).bit_length()
    summed = np.fft.irfft(np.fft.rfft(supply, size) * np.fft.rfft(decay, size), size)[:, : len(fine_s)]
    return fine_s, (summed - (supply + supply[0] * decay) / 2) * STEP_S / 60  # The trapezoid rule.


def _standard(curves: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """(4, voxels): Ktrans, kep, vp and the sum of squares explained."""
    found, ktrans = match(curves, shapes)
    kep = found.at_best(KEP_LADDER_PER_MIN)
    return np.array([ktrans, kep, np.zeros_like(kep), found.projection.clip(0) ** 2])


def _extended(curves: np.ndarray, shapes: np.ndarray, vascular: np.ndarray) -> np.ndarray:
    """The same. vp is linear too, so its direction is taken out of the shapes and fitted apart."""
    norm = np.linalg.norm(vascular)
    direction = vascular / norm
    overlaps, along = shapes @ direction, curves @ direction
    found, ktrans = match(curves, shapes - np.outer(overlaps, direction))
    vp = (along - ktrans * found.at_best(overlaps)) / norm
    return np.array([ktrans, found.at_best(KEP_LADDER_PER_MIN), vp, found.projection**2 + along**2])
