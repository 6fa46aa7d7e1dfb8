"""How much of the gland each map has a value for, once it is in place."""

import numpy as np

from ..domain.case import Mapped

WARNED = ("ktrans", "t2")  # The classifier judges diffusion, and a short DCE leaves many a kep and ve open.
LEAST_KNOWN = 0.8


def with_coverage(case: Mapped) -> Mapped:
    """Notes the share of the gland in each map's field of view, and the share of that which is missing."""
    gland = case.gland.cropped(case.gland.bounding_box())
    for name, made in case.maps.items():
        states = made.volume.with_array(np.isfinite(made.volume.array) + np.uint8(1)).resampled(gland.grid)
        outside, missing, known = np.bincount(states.array[gland.array], minlength=3) / gland.array.sum()
        case = case.noted(
            **{
                f"{name}_coverage_share": float(1 - outside),
                f"{name}_missing_share": float(missing / (missing + known)) if known else 1.0,
            }
        )
        if name in WARNED and known < LEAST_KNOWN:
            case = case.noted(f"The {name} map has a value in only {known:.0%} of the gland.")
    return case
