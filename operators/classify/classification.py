"""From a gland and its maps to probabilities, lesions and a score. `run`, `predict` and `evaluate` use it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from ..domain.volume import Volume
from .coordinates import BORDER_MM
from .lesions import find_candidates
from .model import Model
from .voxels import Scene, Voxels, make_scene


@dataclass(frozen=True, eq=False)
class Classification:
    """Arrays are on the voxels' grid. Candidates go by score, and the first `lesions` are lesions."""

    probability: np.ndarray  # It runs on a little past the voxels, so that it can be interpolated.
    candidates: np.ndarray
    scores: np.ndarray
    lesions: int
    faint: bool  # No threshold would give a lesion.


def classify(model: Model, voxels: Voxels) -> Classification:
    smoothed = model.smoothed(voxels)
    found = find_candidates(smoothed, voxels)
    scores = model.lesion_score.probability(found.measures)
    order = np.argsort(-scores, kind="stable")
    ranks = np.append(0, np.argsort(order) + 1).astype(np.uint8)
    lesions = 0 if found.faint else int((scores >= model.threshold).sum())
    return Classification(
        model.calibrated(smoothed), ranks[found.labels], scores[order], lesions, found.faint
    )


def scene_for(model: Model, gland: Volume, maps: Mapping[str, Volume]) -> Scene:
    return make_scene(gland, {name: maps.get(name) for name in model.parameters}, model.zone)


@dataclass(frozen=True, eq=False)
class Maps:
    """A classification on the grid of the gland's mask."""

    probability: Volume  # NaN where tissue was not assessed.
    lesion_labels: Volume
    zones: Volume  # 1 peripheral, 2 central, 0 outside the gland.


def on_gland_grid(result: Classification, voxels: Voxels, scene: Scene, gland: Volume) -> Maps:
    box = gland.bounding_box(BORDER_MM)
    inside = gland.cropped(box)

    def near(array: np.ndarray) -> np.ndarray:
        return Volume(array, voxels.grid).resampled(inside.grid).array

    assessed = near(voxels.mask) | (near(scene.measured) & inside.array)
    probability = np.where(assessed, near(result.probability.astype(np.float32)), np.nan)
    lesions = np.zeros(inside.grid.shape, np.uint8)
    for number in range(result.lesions, 0, -1):
        # The blur takes the working grid's steps out of the outline, and the thinnest lesion keeps a voxel.
        share = near(gaussian_filter((result.candidates == number).astype(np.float32), (0, 1, 1))) * assessed
        lesions[share > np.nanmax(share) / 2] = number
    zones = np.where(near(scene.location["peripheral"].astype(np.float32)) > 0.5, 1, 2) * inside.array

    def whole(array: np.ndarray, outside: float, dtype: type) -> Volume:
        padded = np.full(gland.grid.shape, outside, dtype)
        padded[box] = array
        return gland.with_array(padded)

    return Maps(
        whole(probability, np.nan, np.float32), whole(lesions, 0, np.uint8), whole(zones, 0, np.uint8)
    )
