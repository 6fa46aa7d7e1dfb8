"""Exponential decay, of signal with b-value or with echo time."""

from collections.abc import Mapping

import numpy as np

from ..domain.volume import Volume


def fit_decay(images: Mapping[float, Volume], *, weighted: bool = False) -> tuple[Volume, Volume]:
    """The amplitude and rate of `amplitude * exp(-rate * key)`, by a straight line through log signal.

    `weighted` weights each image by its squared signal, so that those near the noise count little.
    A voxel is NaN if it does not decay, if fewer than two images have signal there, or if one is lost: a fit
    to other images than its neighbours' would stand out.
    """
    first = next(iter(images.values()))
    x = np.array(list(images), dtype=np.float64)[:, None, None, None]
    signal = np.stack([image.resampled(first.grid).array for image in images.values()]).astype(np.float64)
    usable = np.isfinite(signal) & (signal > 0)
    unfit = (usable.sum(axis=0) < 2) | ~np.isfinite(signal).all(axis=0)
    signal = np.where(usable, signal, 1)
    weights = usable * signal**2 if weighted else usable
    logs = np.log(signal)
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = weights / weights.sum(axis=0)
        mean_x, mean_log = (weights * x).sum(axis=0), (weights * logs).sum(axis=0)
        rate = (weights * (mean_x - x) * (logs - mean_log)).sum(axis=0)
        rate /= (weights * (x - mean_x) ** 2).sum(axis=0)
    rate[unfit | ~(rate * np.ptp(x) > 1e-6)] = np.nan
    amplitude = np.exp(mean_log + rate * mean_x)
    return first.with_array(amplitude.astype(np.float32)), first.with_array(rate.astype(np.float32))
