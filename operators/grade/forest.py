"""A random forest as plain arrays, so that it is stored without pickle and runs without scikit-learn."""

from dataclasses import dataclass

import numpy as np

SAMPLE_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees in one list. Children come after their parent, and a leaf is its own child."""

    roots: np.ndarray  # (trees,)
    children: np.ndarray  # (nodes, 2): for a value up to the threshold, and for one above it.
    feature: np.ndarray  # (nodes,)
    threshold: np.ndarray  # (nodes,)
    positive_share: np.ndarray  # (nodes,)

    def __post_init__(self) -> None:
        steps = self.children - np.arange(len(self.feature))[:, None]
        if (steps < 0).any() or self.children.max() >= len(self.feature):
            raise ValueError("The nodes do not form trees.")

    def probability(self, samples: np.ndarray) -> np.ndarray:
        """Of the positive class, for (samples, features)."""
        samples = samples.astype(np.float32)  # As the trees saw them when they were grown.
        blocks = np.split(samples, range(SAMPLE_BLOCK, len(samples), SAMPLE_BLOCK))
        return np.concatenate([self.positive_share[self._leaves(block)].mean(1, float) for block in blocks])

    def _leaves(self, samples: np.ndarray) -> np.ndarray:
        nodes = np.broadcast_to(self.roots, (len(samples), len(self.roots)))
        while True:
            above = np.take_along_axis(samples, self.feature[nodes], axis=1) > self.threshold[nodes]
            nodes, parents = self.children[nodes, above.astype(np.intp)], nodes
            if (nodes == parents).all():
                return nodes
