"""The concentration of contrast agent in arterial plasma, from the moment that the bolus arrives."""

from dataclasses import dataclass

import numpy as np

from ..options import MapsOptions

STEP_S = 0.25
LEAD_S, PARKER_DURATION_S = 10.0, 900.0
# Parker et al. 2006: the area (mmol·min/L), time and width (min) of each pass, then the washout.
PARKER_PASSES = ((0.809, 0.17046, 0.0563), (0.330, 0.365, 0.132))
PARKER_WASHOUT_MM, PARKER_WASHOUT_PER_MIN = 1.050, 0.1685
PARKER_SIGMOID_PER_MIN, PARKER_SIGMOID_MIN = 38.078, 0.483


@dataclass(frozen=True, eq=False)
class InputFunction:
    """Samples that are joined by straight lines. Before the first, the concentration is 0."""

    times_s: np.ndarray
    plasma_mm: np.ndarray  # mmol/L.

    def at(self, times_s: np.ndarray) -> np.ndarray:
        return np.interp(times_s, self.times_s, self.plasma_mm, left=0)


def parker_blood_mm(times_s: np.ndarray) -> np.ndarray:
    """Parker's population average for whole blood, after 0.1 mmol/kg."""
    minutes = times_s / 60
    washout = PARKER_WASHOUT_MM * np.exp(-PARKER_WASHOUT_PER_MIN * minutes)
    blood = washout / (1 + np.exp(-PARKER_SIGMOID_PER_MIN * (minutes - PARKER_SIGMOID_MIN)))
    for area, time, width in PARKER_PASSES:
        blood += area / (width * np.sqrt(2 * np.pi)) * np.exp(-(((minutes - time) / width) ** 2) / 2)
    return blood


def chosen_input(options: MapsOptions) -> tuple[InputFunction, str]:
    """The input function and a phrase for it. Phases after its end cannot be fitted."""
    plasma_share = 1 - options.haematocrit
    measured = options.input_function
    if measured is None:
        times_s = np.arange(0, PARKER_DURATION_S, STEP_S)
        return InputFunction(times_s, parker_blood_mm(times_s) / plasma_share), "Parker's input function"
    plasma_mm = np.array(measured.concentrations_mm) / (plasma_share if measured.whole_blood else 1)
    times_s = np.array(measured.times_s) - measured.onset_s
    kept = times_s >= -LEAD_S
    return InputFunction(times_s[kept], plasma_mm[kept]), "the measured input function"
