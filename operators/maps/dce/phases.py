"""The whole phases of a DCE, around the gland."""

from dataclasses import replace

import numpy as np

from ...domain.errors import DataError
from ...domain.inputs import Dynamic
from ...domain.volume import Volume
from ..made import Made
from ..region import box_around

MARGIN_MM = 20.0  # Room for registration to move the maps, and for a lesion outside the capsule.
LARGEST_MERGED_VOXEL_MM = (3.3, 1.7, 1.7)  # Finer voxels are averaged: they add noise and time, not detail.
LEAST_PHASES = 7
BLANK = 0.4  # A slice with less than this share of its usual signal before contrast holds no image.
MOST_LOST_PHASES = 0.25


def whole_phases(dce: Dynamic, gland: Volume, made: Made) -> Dynamic:
    """Cropped and upright, less the phases in which a slice is lost or blank."""
    if len(dce.times_s) < LEAST_PHASES:
        raise DataError(f"The DCE has {len(dce.times_s)} phases, and a fit needs {LEAST_PHASES}.")
    if not (np.diff(dce.times_s) > 0).all():
        raise DataError("The times of the DCE's phases do not rise.")
    dce = _around(dce, gland)
    levels = dce.signal.mean(axis=(2, 3))
    sound = levels > BLANK * np.median(np.nan_to_num(levels[:3]), axis=0)
    usual = sound.mean(axis=0) > 0.5  # A slice that most phases lack is missing from the maps instead.
    whole = sound[:, usual].all(axis=1)
    if not usual.any() or (~whole).mean() > MOST_LOST_PHASES:
        raise DataError("Too many slices of the DCE are lost or blank around the gland.")
    if not whole.all():
        numbers = ", ".join(str(index + 1) for index in np.flatnonzero(~whole))
        made.warnings.append(f"The fit leaves out the DCE phases with a lost or blank slice: {numbers}.")
    signal = dce.signal[whole]
    signal[:, ~usual] = np.nan
    return replace(dce, signal=signal, times_s=dce.times_s[whole])


def _around(dce: Dynamic, gland: Volume) -> Dynamic:
    phases = [Volume(phase, dce.grid).upright() for phase in dce.signal]
    box = box_around(gland, phases[0].grid, MARGIN_MM, "the DCE")
    grid = phases[0].grid.cropped(box)
    merged = (np.array(LARGEST_MERGED_VOXEL_MM) / grid.spacing_mm).astype(int).clip(1, grid.shape)
    shape = grid.shape // merged
    signal = np.zeros((len(phases), *shape), np.float32)
    for total, phase in zip(signal, phases, strict=True):
        for corner in np.ndindex(*merged):
            total += phase.array[box][tuple(map(slice, corner, shape * merged, merged))]
    return replace(
        dce, signal=signal / int(merged.prod()), grid=grid.remapped(shape, (merged - 1) / 2, merged)
    )
