"""Fits the steps of the hierarchy: an embedding and a forest for each stage, and the spatial prior."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ....operators.grade.forest import Forest
from ....operators.grade.model import HIGH_GRADE, SIGNIFICANT, Stage
from ....operators.grade.ppmm import UNKNOWN, count_pairs, with_neighbours
from .estimator import SeSMiKGE
from .samples import Samples

DIMENSIONS = 15
MIN_LEAF = 10
MAX_LEAVES = 256
MAX_SAMPLES_A_TREE = 10_000
MIN_CHANNEL_SHARE = 0.1  # Of the training samples. A rarer channel is left out.


def grow_forest(matrix: np.ndarray, labels: np.ndarray, trees: int) -> RandomForestClassifier:
    known = labels != UNKNOWN
    forest = RandomForestClassifier(
        trees,
        min_samples_leaf=MIN_LEAF,
        max_leaf_nodes=MAX_LEAVES,
        max_samples=min(int(known.sum()), MAX_SAMPLES_A_TREE),
        random_state=0,
    )
    return forest.fit(matrix[known], labels[known])


def as_arrays(forest: Any) -> Forest:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0] + [tree.node_count for tree in trees])[:-1]
    children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
    first = np.repeat(roots, [tree.node_count for tree in trees])[:, None]
    return Forest(
        roots=roots,
        children=np.where(children < 0, np.arange(len(children))[:, None], first + children).astype(np.int32),
        feature=np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int16),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        positive_share=np.concatenate([tree.value[:, 0, 1] for tree in trees]).astype(np.float32),
    )


def stage_rows(samples: Samples, stage: str, train: np.ndarray) -> np.ndarray:
    """The mask of the samples that a stage learns from. Grading learns from cancer alone."""
    if stage == HIGH_GRADE:
        return train & ((samples.labels[SIGNIFICANT] == 1) | (samples.labels[HIGH_GRADE] != UNKNOWN))
    return train


def fit_stages(
    samples: Samples, stage: str, train: np.ndarray, trees: int, dimensions: Sequence[int] = (DIMENSIONS,)
) -> Iterator[Stage]:
    """One for each d. They share a graph, since a smaller embedding is the first columns of a larger."""
    rows = stage_rows(samples, stage, train)
    matrix, labels = samples.matrix[rows], samples.labels[stage][rows]
    columns = np.flatnonzero(np.isfinite(matrix).sum(axis=0) >= max(MIN_CHANNEL_SHARE * len(matrix), 2))
    estimator = SeSMiKGE(samples.channel_names[columns].tolist(), n_components=max(dimensions))
    estimator.fit(matrix[:, columns], labels, samples.patients[rows])
    # A patient has mostly one grade, so a forest on the plain embedding would learn patients and not grades.
    placed = estimator.held_out_ if stage == HIGH_GRADE else estimator.transform(matrix[:, columns])
    for count in dimensions:
        embedding = replace(estimator.embedding_, alpha=estimator.embedding_.alpha[:, :count])
        yield Stage(columns, embedding, as_arrays(grow_forest(placed[:, :count], labels, trees)))


def prevalence(labels: np.ndarray) -> float:
    """Of the positive class. It is the threshold of detection: the one that weighs both errors equally."""
    return float(labels[labels != UNKNOWN].mean())


def fit_pairs(samples: Samples, train: np.ndarray) -> np.ndarray:
    """The unlabelled rim of a cancer counts as benign. Without it cancer would never be seen to end."""
    labels = np.where(train, samples.labels[SIGNIFICANT] == 1, UNKNOWN)
    return count_pairs(layout.on_grid(labels, UNKNOWN) for layout in samples.layouts.values())


def with_ppmm(samples: Samples, probability: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """`probability` has a value for each sample, NaN for one that is not in question."""
    smoothed = probability.copy()
    for layout in samples.layouts.values():
        if np.isfinite(probability[layout.rows]).any():
            smoothed[layout.rows] = with_neighbours(layout.on_grid(probability), pairs).ravel()[layout.voxels]
    return smoothed
