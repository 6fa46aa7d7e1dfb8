"""A fitted SeSMiK-GE embedding, which places new samples with numpy alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

MAX_DEVIATIONS = 4.0  # A wilder value would cut its sample off from the graph.
KERNEL_BLOCK = 2_000_000  # Entries of a kernel that are held at a time.


@dataclass(frozen=True, eq=False)
class Kernels:
    """A Gaussian kernel a channel, between samples and landmarks. A sample without the channel has NaN."""

    channel_of_column: np.ndarray  # (columns,), from 0.
    centre: np.ndarray  # (columns,)
    spread: np.ndarray  # (columns,)
    sigma: np.ndarray  # (channels,): the squared distance at which a kernel has fallen to 1/e.
    landmarks: np.ndarray  # (landmarks, columns)

    def rows(self, samples: np.ndarray) -> Iterator[np.ndarray]:
        """For each channel (samples, landmarks), NaN where either lacks it."""
        ours, theirs = self._standard(samples), self._standard(self.landmarks)
        for channel, sigma in enumerate(self.sigma):
            a, b = (side[:, self.channel_of_column == channel] / np.sqrt(sigma) for side in (ours, theirs))
            exponent = 2 * a @ b.T
            exponent -= (a * a).sum(axis=1)[:, None]
            exponent -= (b * b).sum(axis=1)
            yield np.exp(exponent, out=exponent)

    def _standard(self, samples: np.ndarray) -> np.ndarray:
        return np.clip((samples - self.centre) / self.spread, -MAX_DEVIATIONS, MAX_DEVIATIONS)


def centred(kernel: np.ndarray, means: np.ndarray) -> np.ndarray:
    """About the landmarks' mean in feature space, which is also where a sample without the channel is put.

    `means` (landmarks,) are the column means of the landmarks' own kernel, NaN for one without the channel.
    """
    kernel = kernel - means
    kernel -= kernel.mean(axis=1, where=np.isfinite(means), keepdims=True)
    kernel[np.isnan(kernel)] = 0
    return kernel


@dataclass(frozen=True, eq=False)
class Embedding(Kernels):
    means: np.ndarray  # (channels, landmarks), for `centred`.
    beta: np.ndarray  # (channels,): the weights of the kernels, which sum to 1.
    alpha: np.ndarray  # (landmarks, dimensions)

    def transform(self, samples: np.ndarray) -> np.ndarray:
        """(samples, columns) to (samples, dimensions)."""
        placed = np.zeros((len(samples), self.alpha.shape[1]))
        step = max(KERNEL_BLOCK // len(self.landmarks), 1)
        for start in range(0, len(samples), step):
            block = slice(start, start + step)
            for kernel, means, weight in zip(self.rows(samples[block]), self.means, self.beta, strict=True):
                placed[block] += weight * (centred(kernel, means) @ self.alpha)
        return placed
