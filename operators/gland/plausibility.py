"""Whether a mask can be a prostate. Every later stage places its voxels by the mask."""

import numpy as np

from ..domain.errors import DataError
from ..domain.volume import Volume
from .outline import Outline

POSSIBLE_ML = (5.0, 500.0)
USUAL_ML = (12.0, 200.0)
MAX_ELONGATION = 3.0
MIN_CERTAINTY = 0.7
GOOD_CERTAINTY = 0.85
MAX_CUT_SHARE = 0.3  # Of the gland's largest section, on a face of the image.


def check_outline(outline: Outline) -> list[str]:
    """Warnings about the network's outline. Raises if it cannot be trusted."""
    if outline.certainty < MIN_CERTAINTY:
        raise DataError(
            f"The gland could not be outlined with confidence (certainty {outline.certainty:.2f}, "
            f"below {MIN_CERTAINTY}): check that the T2-weighted image shows a prostate, or give a mask."
        )
    doubts = ["The gland's outline is uncertain: check it."] if outline.certainty < GOOD_CERTAINTY else []
    return doubts + check_gland(outline.gland)


def check_gland(gland: Volume) -> list[str]:
    """Warnings about a mask's size and place. Raises if it cannot be a prostate."""
    volume_ml = gland.volume_ml
    if not POSSIBLE_ML[0] <= volume_ml <= POSSIBLE_ML[1]:
        raise DataError(
            f"The gland's outline holds {volume_ml:.1f} mL, "
            f"and a prostate holds {POSSIBLE_ML[0]:g} to {POSSIBLE_ML[1]:g} mL."
        )
    inside = gland.cropped(gland.bounding_box())
    spreads = np.linalg.eigvalsh(np.cov(inside.grid.to_lps_mm(np.argwhere(inside.array)).T))
    if spreads[-1] > MAX_ELONGATION**2 * spreads[0]:
        raise DataError("The gland's outline is too flat or too long to be a whole prostate.")

    warnings = []
    if not USUAL_ML[0] <= volume_ml <= USUAL_ML[1]:
        warnings.append(f"The gland's volume, {volume_ml:.0f} mL, is unusual: check its outline.")
    sections = [np.count_nonzero(gland.array, axis=others) for others in ((1, 2), (0, 2), (0, 1))]
    if any(max(areas[0], areas[-1]) > MAX_CUT_SHARE * areas.max() for areas in sections):
        warnings.append("The gland runs past the edge of the T2-weighted image; that part was not assessed.")
    return warnings
