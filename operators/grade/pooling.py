"""What all features are made of: ranks, and means over regions."""

import numpy as np

Features = dict[str, np.ndarray]  # "channel.name" to a value a sample, NaN where it is not known.


def ranks(image: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The share of the values `among` that lie below each pixel, ties counting half."""
    ordered = np.sort(among, axis=None)
    levels, level_of_pixel = np.unique(image, return_inverse=True)
    below = np.searchsorted(ordered, levels, "left") + np.searchsorted(ordered, levels, "right")
    return (below / (2 * ordered.size))[level_of_pixel]


def region_means(image: np.ndarray, regions: np.ndarray, count: int) -> np.ndarray:
    """Of the regions labelled 1 to `count`. NaN for one in which less than half of the pixels are known."""
    inside = regions > 0
    values, labels = image[inside], regions[inside] - 1
    known = np.isfinite(values)
    totals = np.bincount(labels[known], values[known], count)
    sizes = np.bincount(labels[known], minlength=count)
    enough = 2 * sizes >= np.maximum(np.bincount(labels, minlength=count), 1)
    return np.divide(totals, sizes, out=np.full(count, np.nan), where=enough)


def in_channel(channel: str, features: Features) -> Features:
    return {f"{channel}.{name}": values for name, values in features.items()}


def channel_of(column: str) -> str:
    return column.partition(".")[0]
