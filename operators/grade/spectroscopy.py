"""Proton MR spectroscopy on a grid of metavoxels, whichever file it came from."""

from dataclasses import dataclass

import numpy as np

from ..domain.errors import DataError
from ..domain.volume import Grid

WATER_PPM = 4.65
MAX_POINTS = 32 * 32 * 32 * 4096
MIN_BAND_PPM = 6.0  # It must reach from water to citrate, and as far the other way.
MAX_BAND_PPM = 100.0


@dataclass(frozen=True, eq=False)
class Spectroscopy:
    """`fid` is complex (slices, rows, columns, time). As in NIfTI-MRS, ppm falls as its frequency rises."""

    fid: np.ndarray
    grid: Grid
    bandwidth_hz: float
    frequency_mhz: float
    centre_ppm: float = WATER_PPM

    def __post_init__(self) -> None:
        if not (
            self.frequency_mhz > 0 and MIN_BAND_PPM <= self.bandwidth_hz / self.frequency_mhz <= MAX_BAND_PPM
        ):
            raise DataError(
                f"The spectroscopy's bandwidth, {self.bandwidth_hz:g} Hz at {self.frequency_mhz:g} MHz, "
                f"is not between {MIN_BAND_PPM:g} and {MAX_BAND_PPM:g} ppm."
            )
        if not (np.isfinite(self.grid.affine).all() and self.grid.voxel_ml > 0):
            raise DataError("The spectroscopy's voxels have no size or orientation.")


def check_kind(nucleus: str, shape: tuple[int, ...]) -> None:
    """Before the data are read."""
    if nucleus.strip().upper() != "1H":
        raise DataError("The spectroscopy is not of protons (1H).")
    if not 0 < np.prod(shape, dtype=float) <= MAX_POINTS:
        raise DataError(f"The spectroscopy has {shape} points; it may have from 1 to {MAX_POINTS:,} in all.")
