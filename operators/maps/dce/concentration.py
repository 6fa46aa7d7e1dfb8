"""From signal to the concentration of contrast agent, with the best T1 that the study allows."""

from collections.abc import Sequence

import numpy as np

from ...domain.errors import DataError
from ...domain.inputs import Dynamic, Inputs, SpoiledImage
from ...domain.volume import Volume
from ..made import Made
from ..options import MapsOptions
from ..region import around
from .spoiled import ceiling, fit_r1_per_s, r1_rise_per_s

PLAUSIBLE_T1_S = (0.8, 2.5)  # The gland's median.
TISSUE_T1_S = (0.2, 5.0)  # Any voxel, from fat to urine.
HIGH_FIELD_T = 2.0
HIGH_FIELD_T1_S, LOW_FIELD_T1_S = 1.6, 1.3
# No DCE is designed so that its signal cannot even treble. A header that says so gives as TR something other
# than the pulse spacing, as those of turbo-FLASH sequences do.
LEAST_CEILING = 3.0
MOST_SATURATED = 0.05  # Of the gland's voxels.


def concentrations_mm(
    dce: Dynamic, baseline: Volume, gland: Volume, inputs: Inputs, options: MapsOptions, made: Made
) -> tuple[np.ndarray, str]:
    """(phases, slices, rows, columns) in mmol/L, and a phrase that says how they were found."""
    inside = gland.resampled(dce.grid).array & (baseline.array > 0)
    ratios = dce.signal / np.where(baseline.array > 0, baseline.array, np.nan).astype(float)
    low_field = 0 < (inputs.field_strength_t or HIGH_FIELD_T) < HIGH_FIELD_T
    t1_s = options.t1_s or (LOW_FIELD_T1_S if low_field else HIGH_FIELD_T1_S)
    sequence = _believed_sequence(dce, ratios[:, inside], 1 / t1_s)

    r1, source = np.full(dce.grid.shape, 1 / t1_s), f"an assumed T1 of {t1_s:g} s"
    images, name = list(inputs.t1_images), "variable flip angles"
    if len({(image.flip_deg, image.tr_ms) for image in images}) == 1:
        name = "the proton-density reference"
        images += [SpoiledImage(baseline, *sequence)] if sequence else []
    if len({(image.flip_deg, image.tr_ms) for image in images}) > 1:
        try:
            r1, source = _measured_r1(images, baseline, gland, inside, name), f"T1 from {name}"
        except DataError as error:
            made.warnings.append(f"{error} The DCE fit uses {source}.")
    made.quality["dce_t1_s"] = float(1 / np.median(r1[inside]))

    if sequence:
        return r1_rise_per_s(ratios, r1, *sequence) / options.relaxivity_per_mm_s, source
    source += (
        " and signal taken as linear in concentration, since the header's TR and flip angle do not fit it"
    )
    return (ratios - 1) * (r1 / options.relaxivity_per_mm_s), source


def _believed_sequence(dce: Dynamic, gland_ratios: np.ndarray, r1_per_s: float) -> tuple[float, float] | None:
    """The header's flip angle and TR, if they can give the enhancement that is seen."""
    if not dce.flip_deg or not dce.tr_ms or not (0 < dce.flip_deg <= 90 and dce.tr_ms > 0):
        return None
    most = ceiling(r1_per_s, dce.flip_deg, dce.tr_ms)
    saturated = (gland_ratios >= most).any(axis=0).mean()
    return (dce.flip_deg, dce.tr_ms) if most >= LEAST_CEILING and saturated <= MOST_SATURATED else None


def _measured_r1(
    images: Sequence[SpoiledImage], baseline: Volume, gland: Volume, inside: np.ndarray, name: str
) -> np.ndarray:
    """On the baseline's grid. A voxel that has no sound value gets the gland's median."""
    if not all(0 < image.flip_deg <= 90 and image.tr_ms > 0 for image in images):
        raise DataError(f"A flip angle or TR of {name} is impossible.")
    signals = np.stack(
        [around(gland, each.volume, name).resampled(baseline.grid).array for each in images], -1
    )
    flips, trs = [image.flip_deg for image in images], [image.tr_ms for image in images]
    t1_s = 1 / fit_r1_per_s(signals.reshape(-1, len(images)), flips, trs).reshape(baseline.grid.shape)
    if np.isfinite(t1_s[inside]).mean() < 0.5:
        raise DataError(f"No T1 fits {name} in most of the gland.")
    median_s, (low, high) = np.nanmedian(t1_s[inside]), PLAUSIBLE_T1_S
    if not low <= median_s <= high:
        raise DataError(
            f"The gland's T1 from {name} is {median_s:.2g} s, not a prostate's {low:g} to {high:g} s."
        )
    return 1 / np.where((t1_s >= TISSUE_T1_S[0]) & (t1_s <= TISSUE_T1_S[1]), t1_s, median_s)
