"""A ball of tissue with known parameters, and the scans of it. They share no physics with the product."""

import numpy as np
from scipy import ndimage

from prostate_cad.operators.domain.inputs import Dynamic, Inputs, SpoiledImage
from prostate_cad.operators.domain.volume import Grid, Volume
from prostate_cad.operators.maps.dce.input_function import parker_blood_mm

GRID = Grid((12, 26, 28), np.array([[0, 0, 2.0, -27], [0, 2.0, 0, -25], [4.0, 0, 0, -22], [0, 0, 0, 1]]))
LPS_MM = GRID.to_lps_mm(np.moveaxis(np.indices(GRID.shape), 0, -1))
GLAND = Volume(np.linalg.norm(LPS_MM, axis=-1) < 16, GRID)


def varying(low, high, seed):
    """A smooth random field."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=GRID.shape), (0.7, 1.4, 1.4))
    return np.interp(field, (field.min(), field.max()), (low, high))


DENSITY, ADC, T2_MS = varying(500, 2000, 0), varying(600, 2000, 1), varying(50, 200, 2)
KTRANS, VE, T1_S = varying(0.05, 0.4, 3), varying(0.15, 0.5, 4), varying(0.9, 1.7, 5)


def image(array):
    return Volume(np.asarray(array, np.float32), GRID)


def dwi(*b_values):
    return {float(b): image(DENSITY * np.exp(-b * ADC * 1e-6)) for b in b_values}


def inputs(**fields):
    return Inputs(**{"t2w": image(DENSITY), "dwi": dwi(50, 800), "field_strength_t": 3.0} | fields)


def in_gland(volume):
    return volume.resampled(GRID).array[GLAND.array]


def spoiled(r1_per_s, flip_deg, tr_ms):
    flip, left = np.radians(flip_deg), np.exp(-r1_per_s * tr_ms / 1000)
    return DENSITY * np.sin(flip) * (1 - left) / (1 - np.cos(flip) * left)


def before_contrast(flip_deg, tr_ms, t1_s=T1_S):
    return SpoiledImage(image(spoiled(1 / t1_s, flip_deg, tr_ms)), flip_deg, tr_ms)


def parker_plasma_mm(since_s):
    return parker_blood_mm(since_s) / 0.58


def concentrations_mm(since_s, plasma_mm=parker_plasma_mm, vp=0.0):
    """By stepping the model's differential equation."""
    step_s, now_s, held, curves = 0.2, 0.0, np.zeros(GRID.shape), []
    kept = np.exp(-KTRANS / VE * step_s / 60)
    for time_s in since_s:
        while now_s + step_s / 2 < time_s:
            held = held * kept + VE * (1 - kept) * plasma_mm(now_s + step_s / 2)
            now_s += step_s
        curves.append(held + vp * plasma_mm(time_s) * (time_s >= 0))
    return np.array(curves)


def dce(times_s=range(0, 200, 5), arrival_s=22.0, t1_s=1.6, **model):
    times_s = np.array(times_s, float)
    signal = spoiled(1 / t1_s + 4.5 * concentrations_mm(times_s - arrival_s, **model), 15.0, 4.0)
    return Dynamic(signal.astype(np.float32), GRID, times_s, 15.0, 4.0)
