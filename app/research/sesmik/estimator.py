"""SeSMiK-GE as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ....operators.grade.embedding import Embedding, Kernels, centred
from ....operators.grade.ppmm import UNKNOWN
from .graph import affinity, embed_graph
from .ridge import Ridge, choose_weights

MAX_GRAPH_SAMPLES = 6000  # A kernel of this many takes 0.3 GB.
SEARCH_SAMPLES = 400
CHECKS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class SeSMiKGE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Semi-supervised multi-kernel graph embedding, reconstructed from Tiwari et al. (2013).

    A label of -1 is unknown. A sample with NaN in any column of a channel lacks that channel. For the paper's
    transductive form, set `n_landmarks=None` and give `fit_transform` all samples, the new ones labelled -1.

    Parameters
    ----------
    channels : the name of each column's channel. By default all columns are one channel.
    n_components : d, the dimensions of the embedding.
    n_landmarks : at most this many samples form the graph. None takes all, up to 6,000.
    width : a kernel's σ, as a multiple of the mean squared distance between its standardised samples.
    weights : β, in the sorted order of the channels' names. By default they are searched for.
    ridge : δ. By default it is searched for.
    random_state : chooses the landmarks.

    Attributes
    ----------
    channels_, weights_, ridge_ : the channels' names, β and δ.
    landmarks_ : the indices of the samples that form the graph.
    eigenvalues_, eigenvectors_ : the solutions of W y = λ D y.
    embedding_ : all that `transform` needs, as plain arrays.
    held_out_ : the training samples, each landmark placed by the other groups' alone. In `transform`, its
        own label pulls it towards its class.
    """

    def __init__(
        self,
        channels: Sequence[Any] | None = None,
        *,
        n_components: int = 15,
        n_landmarks: int | None = 1000,
        width: float = 1.0,
        weights: Sequence[float] | None = None,
        ridge: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.channels = channels
        self.n_components = n_components
        self.n_landmarks = n_landmarks
        self.width = width
        self.weights = weights
        self.ridge = ridge
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """`groups` names each sample's patient, so that the search holds out whole patients."""
        samples = cast(np.ndarray, validate_data(self, cast(Any, X), ensure_min_samples=2, **CHECKS))
        labels = np.full(len(samples), UNKNOWN) if y is None else np.asarray(y).ravel()
        groups = np.arange(len(samples)) if groups is None else np.asarray(groups).ravel()
        check_consistent_length(samples, labels, groups)
        names = np.zeros(samples.shape[1], int) if self.channels is None else np.asarray(self.channels)
        self.channels_, channel_of_column = np.unique(names, return_inverse=True)
        self._check_parameters(samples, channel_of_column)

        random = check_random_state(self.random_state)
        kernels = self._kernels(samples, channel_of_column, labels, random)
        labels, groups = labels[self.landmarks_], groups[self.landmarks_]
        matrices = list(kernels.rows(kernels.landmarks))
        self._n_features_out = min(self.n_components, len(labels) - 1)
        self.eigenvalues_, self.eigenvectors_ = embed_graph(affinity(matrices, labels), self._n_features_out)

        means = np.array([matrix[np.isfinite(matrix.diagonal())].mean(axis=0) for matrix in matrices])
        matrices = [centred(matrix, mean) for matrix, mean in zip(matrices, means, strict=True)]
        self.weights_, self.ridge_ = self._search(matrices, labels, groups, random)
        alpha, held_out = Ridge(matrices, groups).solve(self.weights_, self.ridge_, self.eigenvectors_)
        self.embedding_ = Embedding(**vars(kernels), means=means, beta=self.weights_, alpha=alpha)

        others = np.setdiff1d(np.arange(len(samples)), self.landmarks_)
        self.held_out_ = np.empty((len(samples), self._n_features_out))
        self.held_out_[self.landmarks_] = held_out
        self.held_out_[others] = self.embedding_.transform(samples[others])
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        samples = cast(np.ndarray, validate_data(self, cast(Any, X), reset=False, **CHECKS))
        return self.embedding_.transform(samples)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_parameters(self, samples: np.ndarray, channel_of_column: np.ndarray) -> None:
        if len(channel_of_column) != samples.shape[1]:
            raise ValueError(
                f"channels names {len(channel_of_column)} columns, and X has {samples.shape[1]}."
            )
        for name, least in (("n_components", 0), ("n_landmarks", 1), ("width", 0), ("ridge", 0)):
            if (value := getattr(self, name)) is not None and not value > least:
                raise ValueError(f"{name} must be above {least}, not {value}.")
        if self.weights is not None and (
            len(self.weights) != len(self.channels_) or min(self.weights) < 0 or not sum(self.weights) > 0
        ):
            raise ValueError(f"weights must be {len(self.channels_)} numbers, not negative and not all 0.")
        if min(len(samples), self.n_landmarks or np.inf) > MAX_GRAPH_SAMPLES:
            raise ValueError(f"The graph can hold {MAX_GRAPH_SAMPLES} samples: set n_landmarks to fewer.")

    def _kernels(
        self, samples: np.ndarray, channel_of_column: np.ndarray, labels: np.ndarray, random: Any
    ) -> Kernels:
        """Chooses the landmarks too."""
        has = np.array(
            [np.isfinite(samples[:, channel_of_column == c]).all(1) for c in range(len(self.channels_))]
        )
        usable = np.flatnonzero(has.any(axis=0))
        self.landmarks_ = usable[
            _spread_over_classes(labels[usable], self.n_landmarks or len(usable), random)
        ]
        if (rare := has[:, self.landmarks_].sum(axis=1) < 2).any():
            raise ValueError(f"Fewer than two landmarks have the channel {self.channels_[rare][0]}.")
        centre, spread = np.nanmean(samples, axis=0), np.nanstd(samples, axis=0)
        varies = spread > 1e-12 * np.abs(centre)
        sigma = 2 * self.width * np.maximum(np.bincount(channel_of_column, varies), 1)
        return Kernels(
            channel_of_column, centre, np.where(varies, spread, np.inf), sigma, samples[self.landmarks_]
        )

    def _search(
        self, kernels: list[np.ndarray], labels: np.ndarray, groups: np.ndarray, random: Any
    ) -> tuple[np.ndarray, float]:
        beta = None if self.weights is None else np.divide(self.weights, sum(self.weights))
        known = np.flatnonzero(labels != UNKNOWN)
        known = known[_spread_over_classes(labels[known], SEARCH_SAMPLES, random)]
        if len(np.unique(labels[known])) < 2 or len(np.unique(groups[known])) < 2:
            return np.full(len(kernels), 1 / len(kernels)) if beta is None else beta, self.ridge or 1.0
        ridge = Ridge([kernel[np.ix_(known, known)] for kernel in kernels], groups[known])
        return choose_weights(ridge, labels[known], beta, self.ridge)


def _spread_over_classes(labels: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    """The indices of at most `count` samples, drawn so that a rare class is not lost."""
    if len(labels) <= count:
        return np.arange(len(labels))
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.sort(random.choice(len(labels), count, replace=False, p=1 / sizes[classes] / len(sizes)))
