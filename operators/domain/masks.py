"""A user's mask, from a DICOM Segmentation or a volume file."""

import re
from pathlib import Path

import numpy as np

from .errors import DataError
from .volume import Grid, Volume
from .volume_files import SUFFIXES, read_mask

MIN_SHARE_INSIDE = 0.5


def read_mask_on(path: Path, grid: Grid, *, prefer: str | None = None) -> Volume:
    """The mask on `grid`, placed by its position in the patient.

    Of a Segmentation, it is the segments whose label or type matches the pattern `prefer`, or else all.
    """
    mask = read_mask(path) if path.name.lower().endswith(SUFFIXES) else _read_segmentation(path, prefer)
    if mask.array.any():
        inside = Volume(np.ones(grid.shape, bool), grid).resampled(mask.grid).array[mask.array].mean()
        if inside < MIN_SHARE_INSIDE:
            raise DataError(
                f"Only {inside:.0%} of the mask lies inside the T2-weighted image: "
                "it belongs to another study, or its position was lost when it was saved."
            )
    return mask.resampled(grid)


def _read_segmentation(path: Path, prefer: str | None) -> Volume:
    import highdicom

    try:
        segmentation = highdicom.seg.segread(path)
        numbers = segmentation.segment_numbers
        names = [segmentation.get_segment_description(number) for number in numbers]
        preferred = [
            name.segment_number
            for name in names
            if prefer
            and re.search(prefer, f"{name.segment_label} {name.segmented_property_type.meaning}", re.I)
        ]
        volume = segmentation.get_volume(segment_numbers=preferred or numbers)
    except Exception as error:  # The libraries raise many kinds for a file that is not what it should be.
        formats = ", ".join(SUFFIXES)
        raise DataError(f"The mask is not a readable DICOM Segmentation, nor one of {formats}.") from error
    array = volume.array.max(axis=-1) >= 0.5
    return Volume(array, Grid(array.shape, volume.affine))
