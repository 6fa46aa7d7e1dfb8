"""Takes an endorectal coil's shading out of the high-b image, where it would look like cancer."""

from dataclasses import replace

import numpy as np

from ..domain.parameters import HIGH_B_S_MM2
from ..domain.volume import Volume
from .diffusion import decayed
from .made import Made

EVEN_B_S_MM2 = 700.0  # Here the peripheral zone's long T2 and its high ADC about cancel.
# The trend across the gland at which correction starts, and at which it is full. Surface coils stay below.
TREND_RATIOS = (1.7, 1.9)
LEAST_VOXELS = 200
GLAND_RADIUS_MM = 20.0
REWEIGHTINGS = 10
SMALL_RESIDUAL = 0.05


def remove_shading(gland: Volume, made: Made) -> None:
    """Leaves an evenly lit image as it is, since flattening also takes some contrast from a large cancer."""
    high_b = made.maps["highb"]
    image = high_b.volume
    even, unweighted = (
        decayed(image, made.maps["adc"].volume, b - HIGH_B_S_MM2).array for b in (EVEN_B_S_MM2, 0)
    )
    inside = gland.resampled(image.grid).array & (even > 0)
    if np.count_nonzero(inside) < LEAST_VOXELS:
        return
    positions = image.grid.to_lps_mm(np.moveaxis(np.indices(inside.shape), 0, -1))
    offsets = (positions - positions[inside].mean(axis=0)) / GLAND_RADIUS_MM
    linear = np.concatenate([np.ones_like(offsets[..., :1]), offsets], axis=-1)
    trends = [_log_trend(values, linear, inside)[inside] for values in (even, unweighted)]
    made.quality["diffusion_shading_ratio"] = ratio = _shared_ratio(*trends)
    if not (strength := np.interp(ratio, TREND_RATIOS, [0, 1])):
        return

    trend = _log_trend(image.array, np.concatenate([linear, offsets**2], axis=-1), inside)
    trend = np.clip(trend, trend[inside].min(), trend[inside].max()) - np.median(trend[inside])
    flat = image.with_array((image.array * np.exp(-strength * trend)).astype(np.float32))
    made.maps["highb"] = replace(high_b, volume=flat, method=f"{high_b.method}, less the coil's shading")
    made.warnings.append(
        f"The diffusion signal is {ratio:.1f} times brighter on one side of the gland, as with an endorectal "
        "coil. That was divided out, but the models have not been tested on such scans."
    )


def _shared_ratio(even: np.ndarray, unweighted: np.ndarray) -> float:
    """Of the trend that both images show. A coil brightens b = 0 as well, and a large cancer does not."""
    bright, dark = even >= np.percentile(even, 90), even <= np.percentile(even, 10)
    rises = [np.median(trend[bright]) - np.median(trend[dark]) for trend in (even, unweighted)]
    return float(np.exp(max(min(rises), 0)))


def _log_trend(values: np.ndarray, terms: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """By least absolute deviations, so that a lesion hardly bends it."""
    design, target = terms[inside], np.log(values[inside])
    weights = np.ones(len(target))
    coefficients = np.zeros(design.shape[1])
    for _ in range(REWEIGHTINGS):
        coefficients = np.linalg.lstsq(design * weights[:, None], target * weights)[0]
        weights = np.maximum(np.abs(target - design @ coefficients), SMALL_RESIDUAL) ** -0.5
    return terms @ coefficients
