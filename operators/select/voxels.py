"""Decodes the images of chosen volumes. What is lost, damaged or ambiguous is NaN, and is named."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..domain.errors import DataError
from ..domain.study import Instance
from ..domain.volume import Box
from .selection import Part
from .stacks import Image

MAX_REPEAT_RATIO = 1.5
MAX_VOXELS = 400_000_000  # Of one role.
WHOLE: Box = (slice(None),) * 3
LOST = "missing"
AMBIGUOUS = "stored more than once, with different pixels"


@dataclass
class Voxels:
    array: np.ndarray  # (volumes, slices, rows, columns)
    faults: dict[tuple[int, int], str] = field(default_factory=dict)  # By volume and slice.


def decode(parts: Sequence[Part], *, signal: bool, repeats: bool = False, box: Box = WHOLE) -> Voxels:
    """Volumes on one grid, within `box`.

    With `signal`, the gain that a scanner gave each image is taken out. With `repeats`, the images of a slice
    are directions or repeats, and give their geometric mean; without, they must be copies.
    """
    grid = parts[0].stack.grid
    shape = len(parts), *grid.cropped(box).shape
    if (count := int(np.prod(shape, dtype=float))) > MAX_VOXELS:
        raise DataError(f"it has {count:,} voxels, more than the limit of {MAX_VOXELS:,}")

    slots = {(v, s): slot for v, part in enumerate(parts) for s, slot in enumerate(part.slots[box[0]])}
    by_instance: dict[Instance, list[tuple[tuple[int, int], Image]]] = defaultdict(list)
    for place, slot in slots.items():
        for image in slot:
            by_instance[image.instance].append((place, image))
    signal = signal and all(image.frame.scaling.gain for slot in slots.values() for image in slot)

    voxels = Voxels(np.empty(shape, np.float32), {place: LOST for place, slot in slots.items() if not slot})
    seen: dict[tuple[int, int], set[tuple[object, int]]] = defaultdict(set)
    for instance, images in by_instance.items():
        try:
            stored = instance.source.pixels()
        except DataError as error:
            voxels.faults |= {place: str(error) for place, _ in images}
            continue
        for place, image in images:
            values = _rescaled(stored[image.index][box[1:]], image, signal)
            identity = (image.frame.direction, hash(values.tobytes()) if len(slots[place]) > 1 else 0)
            if identity in seen[place]:
                continue
            if seen[place] and not image.frame.direction and _unlike(voxels.array[place], values):
                voxels.faults[place] = AMBIGUOUS
            _add(voxels.array[place], values, len(seen[place]))
            seen[place].add(identity)

    for volume in range(len(parts)):
        counts = {s: len(seen[volume, s]) for s in range(shape[1]) if (volume, s) not in voxels.faults}
        usual = Counter(counts.values()).most_common(1)[0][0] if repeats and counts else 1
        voxels.faults |= {
            (volume, s): LOST if n < usual else AMBIGUOUS for s, n in counts.items() if n != usual
        }
    for place in voxels.faults:
        voxels.array[place] = np.nan
    return voxels


def _rescaled(stored: np.ndarray, image: Image, signal: bool) -> np.ndarray:
    slope, intercept, gain, _ = image.frame.scaling
    if gain and signal:
        slope, intercept = slope / gain, intercept / gain
    if (slope, intercept) == (1, 0) and stored.dtype.kind != "f":
        return stored
    with np.errstate(all="ignore"):
        values = (stored * np.float64(slope) + intercept).astype(np.float32)
    return np.where(np.isfinite(values), values, np.float32(np.nan))


def _unlike(one: np.ndarray, other: np.ndarray) -> bool:
    """Too far apart to be repeats, as an unmarked map among the images is."""
    darker, brighter = sorted([float(one.mean()), float(other.mean())])
    return brighter > MAX_REPEAT_RATIO * darker


def _add(mean: np.ndarray, values: np.ndarray, count: int) -> None:
    """Takes `values` into the geometric mean of `count` images."""
    if count:
        values = np.maximum(mean, 0) ** (count / (count + 1)) * np.maximum(values, 0) ** (1 / (count + 1))
    mean[:] = values
