"""The images chosen from a study, decoded. Volumes are float32, each on its own grid, NaN in a lost slice."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from pydicom import Dataset

from .volume import Grid, Volume


@dataclass(frozen=True, eq=False)
class HighB:
    """The scanner's calculated or separately acquired high-b image."""

    volume: Volume
    b_s_mm2: float | None


@dataclass(frozen=True, eq=False)
class ReadyMap:
    """A map that the scanner or another program made."""

    volume: Volume
    unit_declared: bool  # If so, the values are in the unit that `parameters.py` gives. If not, as rescaled.


@dataclass(frozen=True, eq=False)
class Dynamic:
    """Raw DCE signal (phases, slices, rows, columns). Times start at 0 and rise."""

    signal: np.ndarray
    grid: Grid
    times_s: np.ndarray
    flip_deg: float | None
    tr_ms: float | None


@dataclass(frozen=True, eq=False)
class SpoiledImage:
    """Gradient echo before contrast, for T1: one of several flip angles, or a proton-density reference."""

    volume: Volume
    flip_deg: float
    tr_ms: float


@dataclass(frozen=True, eq=False)
class Inputs:
    t2w: Volume  # Rows and columns as stored; slices rise along the normal of the image plane.
    t2w_images: tuple[Dataset, ...] = ()  # A header a slice, in that order, or the multi-frame objects.
    t2w_frames: tuple[tuple[int, int], ...] = ()  # For each slice: index in `t2w_images`, frame from 0.
    dwi: Mapping[float, Volume] = field(default_factory=dict)  # Acquired trace images on one grid, by b.
    high_b: HighB | None = None
    ready_maps: Mapping[str, ReadyMap] = field(default_factory=dict)  # By parameter name.
    dce: Dynamic | None = None
    t1_images: tuple[SpoiledImage, ...] = ()
    echoes: Mapping[float, Volume] = field(default_factory=dict)  # Multi-echo images, by echo time in ms.
    spectroscopy: tuple[Dataset, ...] = ()  # Whole MR Spectroscopy objects.
    field_strength_t: float | None = None
    series: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Role to SeriesInstanceUIDs.
    series_labels: Mapping[str, str] = field(default_factory=dict)  # UID to number and description.
