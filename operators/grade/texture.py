"""T2w texture: edges, local moments and Haralick's measures, for all regions of a volume at once."""

import numpy as np
from scipy import ndimage, special

from .pooling import Features, region_means

PIXEL_MM = 0.5  # What the sizes below are meant for.
EDGE_BLUR_PIXELS = 1.0
WINDOW_PIXELS = 5
GREY_LEVELS = 8
COMPASS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
IN_PLANE = (1, 2)


def texture(image: np.ndarray, regions: np.ndarray, count: int) -> Features:
    """Of the regions labelled 1 to `count`. `image` (slices, rows, columns) runs from 0 to 1."""
    image = image.astype(np.float32)
    maps = edges(ndimage.gaussian_filter(image, EDGE_BLUR_PIXELS, axes=IN_PLANE)) | local_moments(image)
    pooled = {name: region_means(values, regions, count) for name, values in maps.items()}
    levels = np.minimum(image * GREY_LEVELS, GREY_LEVELS - 1).astype(np.uint8)
    return pooled | haralick(cooccurrence(levels, regions, count))


def _around(image: np.ndarray, mode: str) -> list[np.ndarray]:
    """Each pixel's neighbour in each direction of the compass."""
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1)), mode)  # pyright: ignore[reportCallIssue, reportArgumentType]
    _, rows, columns = image.shape
    return [padded[:, 1 + down : 1 + down + rows, 1 + right : 1 + right + columns] for down, right in COMPASS]


def edges(image: np.ndarray) -> Features:
    """The strengths of the Prewitt, Sobel and Kirsch operators in each slice."""
    ring = _around(image, "edge")
    sides = [ring[at - 1] + ring[at] + ring[(at + 1) % 8] for at in range(8)]
    across, down = sides[0] - sides[4], sides[2] - sides[6]
    return {
        "prewitt": np.hypot(across, down),
        "sobel": np.hypot(across + ring[0] - ring[4], down + ring[2] - ring[6]),
        "kirsch": 8 * np.max(sides, axis=0) - 3 * sum(ring),
    }


def local_moments(image: np.ndarray) -> Features:
    """The mean, and the roots of the second and third central moments, in a window about each pixel."""
    square = image * image
    mean, second, third = (
        ndimage.uniform_filter(power, WINDOW_PIXELS, axes=IN_PLANE)
        for power in (image, square, square * image)
    )
    return {
        "local_mean": mean,
        "local_deviation": np.sqrt(np.maximum(second - mean * mean, 0)),
        "local_skew": np.cbrt(third - mean * (3 * second - 2 * mean * mean)),
    }


def cooccurrence(levels: np.ndarray, regions: np.ndarray, count: int) -> np.ndarray:
    """(count, levels, levels): how often two grey levels touch inside a region, in any direction in plane."""
    counts = np.zeros(count * GREY_LEVELS**2)
    for level, region in zip(_around(levels, "edge")[:4], _around(regions, "constant")[:4], strict=True):
        pair = (region == regions) & (regions > 0)
        cells = ((regions[pair].astype(np.intp) - 1) * GREY_LEVELS + levels[pair]) * GREY_LEVELS + level[pair]
        counts += np.bincount(cells, minlength=counts.size)
    counts = counts.reshape(count, GREY_LEVELS, GREY_LEVELS)
    return counts + counts.transpose(0, 2, 1)


def haralick(counts: np.ndarray) -> Features:
    """The 13 measures of each symmetric co-occurrence matrix. Entropies are in bits."""
    joint = counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    grey, marginal, joint = np.arange(GREY_LEVELS), joint.sum(axis=1), joint.reshape(len(counts), -1)
    first, second = np.indices(counts.shape[1:]).reshape(2, -1)
    sums, gaps = first + second, np.abs(first - second)

    def entropy(shares: np.ndarray) -> np.ndarray:
        return special.entr(shares).sum(axis=1) / np.log(2)

    def variance(values: np.ndarray) -> np.ndarray:
        return joint @ values**2 - (joint @ values) ** 2

    spread, single, pair = variance(first), entropy(marginal), entropy(joint)
    covariance = joint @ (first * second) - (marginal @ grey) ** 2
    information = np.maximum(2 * single - pair, 0)
    return {
        "energy": (joint**2).sum(axis=1),
        "contrast": joint @ gaps**2,
        "correlation": np.divide(covariance, spread, out=np.ones(len(joint)), where=spread > 1e-9),
        "variance": spread,
        "homogeneity": joint @ (1 / (1 + gaps**2)),
        "sum_average": joint @ sums,
        "sum_variance": variance(sums),
        "sum_entropy": entropy(joint @ (sums[:, None] == np.unique(sums))),
        "entropy": pair,
        "difference_variance": variance(gaps),
        "difference_entropy": entropy(joint @ (gaps[:, None] == grey)),
        "information_1": -information / np.maximum(single, 1e-9),
        "information_2": np.sqrt(1 - np.exp(-2 * information)),
    }
