"""The maps of a DCE."""

import numpy as np

from ...domain.errors import DataError
from ...domain.inputs import Dynamic, Inputs
from ...domain.parameters import ParameterMap
from ...domain.volume import Volume
from ..made import Made
from ..options import MapsOptions
from ..ready import plausible_median
from .bolus import find_bolus
from .concentration import concentrations_mm
from .input_function import STEP_S, chosen_input
from .motion import corrected
from .phases import whole_phases
from .tofts import fit_tofts

DELAYS_S = (0.0, -3.0, 3.0, -6.0, 6.0)  # Of a voxel's arrival after the gland's.
AUGC_S = 90.0
ENHANCED_S = 30.0
LARGEST_MOTION_MM = 10.0
NOTABLE_MOTION_MM = 3.0
LEAST_COVERED = 0.5
LEAST_FITTED = 0.5  # Of the gland's voxels in view.


def add_dce_maps(dce: Dynamic, inputs: Inputs, gland: Volume, options: MapsOptions, made: Made) -> None:
    """Adds no map, and raises, unless the DCE gives a sound Ktrans."""
    dce = whole_phases(dce, gland, made)
    _gland_in_view(dce, gland)
    moved_mm = 0.0
    if options.motion_correction:
        dce, moved_mm = corrected(dce, gland)
        moved_mm = made.quality["dce_motion_mm"] = float(moved_mm.max())
        if moved_mm > LARGEST_MOTION_MM:
            raise DataError(f"The gland moves by {moved_mm:.0f} mm during the DCE, too far to correct.")
    inside = _gland_in_view(dce, gland)

    plasma, input_name = chosen_input(options)
    bolus = find_bolus(dce.signal[:, inside].mean(axis=1, dtype=float), dce.times_s, plasma)
    baseline = Volume(dce.signal[bolus.baseline].mean(axis=0), dce.grid)
    concentrations, conversion = concentrations_mm(dce, baseline, gland, inputs, options, made)
    known = np.isfinite(concentrations).all(axis=0)
    curves, times_s = concentrations[:, known].T, dce.times_s - bolus.arrival_s

    seen = times_s <= plasma.times_s[-1]
    extended = options.tofts == "extended"
    fit = fit_tofts(curves[:, seen], times_s[seen], plasma, arrivals_s=DELAYS_S, extended=extended)
    fitted = fit.physical(times_s[seen][-1])
    methods = dict.fromkeys(fitted, f"{options.tofts} Tofts fit with {input_name}, {conversion}")
    if times_s[-1] >= AUGC_S:
        fitted["augc90"] = curves @ _area_weights(times_s)
        methods["augc90"] = f"area under the first 90 s of the concentration, with {conversion}"
    volumes = {name: Volume(np.full(dce.grid.shape, np.nan, np.float32), dce.grid) for name in fitted}
    for name, values in fitted.items():
        volumes[name].array[known] = values

    if (share := np.isfinite(volumes["ktrans"].array[inside]).mean()) < LEAST_FITTED:
        raise DataError(f"The Tofts model fits only {share:.0%} of the gland in the DCE.")
    plausible_median("ktrans", volumes["ktrans"], gland, "the Ktrans fitted to the DCE")
    if moved_mm > NOTABLE_MOTION_MM:
        made.warnings.append(f"The gland moves by {moved_mm:.1f} mm during the DCE; the fit corrects for it.")
    made.quality["dce_arrival_s"] = bolus.arrival_s
    made.maps |= {name: ParameterMap(volume, "dce", methods[name]) for name, volume in volumes.items()}
    # Subtraction takes out the fat, which chemical shift displaces from where the T2w shows it.
    made.anatomy["dce"] = baseline.with_array(dce.signal[times_s > ENHANCED_S].mean(axis=0) - baseline.array)


def _gland_in_view(dce: Dynamic, gland: Volume) -> np.ndarray:
    inside = gland.resampled(dce.grid).array & np.isfinite(dce.signal).all(axis=0)
    # Ktrans is read against the gland's median, and a part of the gland gives another one.
    if (share := inside.sum() * dce.grid.voxel_ml / gland.volume_ml) < LEAST_COVERED:
        raise DataError(f"The DCE covers only {share:.0%} of the gland.")
    return inside


def _area_weights(times_s: np.ndarray) -> np.ndarray:
    """Those whose product with a curve is its integral from 0 to 90 s, with samples joined by lines."""
    fine_s = np.arange(STEP_S / 2, AUGC_S, STEP_S)
    return np.array([np.interp(fine_s, times_s, unit).sum() * STEP_S for unit in np.eye(len(times_s))])
