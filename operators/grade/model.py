"""A trained SeSMiK-GE hierarchy, and its files: model.json and arrays.npz."""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np

from ..domain.errors import ModelError
from ..domain.manifest import read_manifest, write_manifest
from .embedding import Embedding
from .forest import Forest
from .pooling import Features, channel_of

FORMAT_VERSION = 1
ARRAYS = "arrays.npz"
SIGNIFICANT, HIGH_GRADE = "significant", "high_grade"
MIN_AUC_BOUND = 0.6

Kind = Literal["findings", "metavoxels"]
Validation = Mapping[str, Mapping[str, float]]  # By `combination`: auc, and its 95% bounds low and high.


def combination(channels: Iterable[str]) -> str:
    return "+".join(sorted(channels))


def as_matrix(features: Features, columns: Sequence[str], count: int) -> np.ndarray:
    """(samples, columns). A channel that lacks any of its columns in a sample is NaN throughout."""
    matrix = np.column_stack([features.get(name, np.full(count, np.nan)) for name in columns]).astype(float)
    channels = np.array([channel_of(name) for name in columns])
    for channel in set(channels):
        own = channels == channel
        matrix[np.ix_(~np.isfinite(matrix[:, own]).all(axis=1), own)] = np.nan
    return matrix


@dataclass(frozen=True, eq=False)
class Stage:
    """One step of the hierarchy: a forest on an embedding of some of the model's columns."""

    columns: np.ndarray  # Their indices.
    embedding: Embedding
    forest: Forest

    def probability(self, matrix: np.ndarray) -> np.ndarray:
        return self.forest.probability(self.embedding.transform(matrix[:, self.columns]))


@dataclass(frozen=True, eq=False)
class GradeModel:
    kind: Kind
    columns: Sequence[str]
    stages: Mapping[str, Stage]
    validation: Mapping[str, Validation]  # By stage.
    threshold: float  # From this probability on, a sample counts as detected and may get a grade.
    pairs: Sequence[Sequence[float]] | None = None  # PPMM's, for metavoxels.
    metavoxel_mm: Sequence[float] | None = None

    @property
    def channels(self) -> set[str]:
        return {channel_of(name) for name in self.columns}

    def weights(self, stage: str) -> dict[str, float]:
        """β of each channel that has a part in the stage."""
        fitted = self.stages[stage]
        names = sorted({channel_of(self.columns[index]) for index in map(int, fitted.columns)})
        return {name: beta for name, beta in zip(names, fitted.embedding.beta.tolist(), strict=True) if beta}

    def channels_of(self, matrix: np.ndarray) -> list[set[str]]:
        """Those that each sample has."""
        names = np.array([channel_of(name) for name in self.columns])
        return [set(names[known].tolist()) for known in np.isfinite(matrix)]

    def supports(self, stage: str, channels: Collection[str]) -> bool:
        """Whether cross-validation showed the stage to work with just these channels."""
        figures = self.validation.get(stage, {}).get(combination(channels))
        shown = stage in self.stages and figures is not None and figures["low"] > MIN_AUC_BOUND
        return shown and not self.weights(stage).keys().isdisjoint(channels)

    def supported_probability(self, stage: str, matrix: np.ndarray) -> np.ndarray:
        """NaN for a sample whose channels the stage does not support."""
        supported = np.array([self.supports(stage, channels) for channels in self.channels_of(matrix)])
        probability = np.full(len(matrix), np.nan)
        if supported.any():
            probability[supported] = self.stages[stage].probability(matrix[supported])
        return probability


def save_model(model: GradeModel, folder: Path) -> None:
    write_manifest(folder, FORMAT_VERSION, vars(model) | {"stages": list(model.stages)})
    arrays: dict[str, Any] = {
        f"{name}.{key}": array
        for name, stage in model.stages.items()
        for key, array in ({"columns": stage.columns} | vars(stage.embedding) | vars(stage.forest)).items()
    }
    np.savez_compressed(folder / ARRAYS, **arrays)


def load_model(folder: Path) -> GradeModel:
    manifest = read_manifest(folder, FORMAT_VERSION)
    try:
        with np.load(folder / ARRAYS, allow_pickle=False) as arrays:

            def part(stage: str, kind: type) -> Any:
                return kind(**{field.name: arrays[f"{stage}.{field.name}"] for field in fields(kind)})

            manifest["stages"] = {
                name: Stage(arrays[f"{name}.columns"], part(name, Embedding), part(name, Forest))
                for name in manifest["stages"]
            }
        model = GradeModel(**{field.name: manifest[field.name] for field in fields(GradeModel)})
        for name in {SIGNIFICANT, *model.stages}:  # Fails here, and not on a patient, if the files disagree.
            model.stages[name].probability(np.zeros((1, len(model.columns))))
    except (OSError, EOFError, LookupError, TypeError, ValueError, BadZipFile, zlib.error) as error:
        raise ModelError(f"The grade model in {folder} is incomplete or damaged.") from error
    return model
