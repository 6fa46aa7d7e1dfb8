"""When the contrast agent reaches the gland, and whether the DCE follows it well enough for a fit."""

from dataclasses import dataclass

import numpy as np

from ...domain.errors import DataError
from .input_function import InputFunction
from .tofts import fit_tofts

LEAST_ENHANCEMENT = 0.2  # Of the signal before contrast.
ONSET_SHARE = 0.1  # Of the largest enhancement.
LEAST_BASELINE_PHASES = 2  # With one, nothing shows that it came before the contrast agent.
LONGEST_INTERVAL_S = 21.0
WASH_IN_S = 60.0
SEARCH_S = np.arange(-20, 0.1, 0.5)  # About the first phase that enhances.
LAG_S = 3.0  # So soon after the arrival, next to no contrast agent has reached the tissue.
LARGEST_MISFIT = 0.1  # Root mean square, as a share of the curve's own.


@dataclass(frozen=True)
class Bolus:
    arrival_s: float
    baseline: slice  # The phases that give the signal before contrast.


def find_bolus(signal: np.ndarray, times_s: np.ndarray, plasma: InputFunction) -> Bolus:
    """From the gland's mean `signal` in each phase. Raises if a fit would be wrong."""
    start = signal[:LEAST_BASELINE_PHASES].min()
    rise = signal - start
    if not rise.max() > LEAST_ENHANCEMENT * start > 0:
        raise DataError(
            f"The gland enhances by less than {LEAST_ENHANCEMENT:.0%} in the DCE: the injection failed, "
            "or came before the first phase."
        )
    half = int(np.argmax(rise > rise.max() / 2))
    onset = int(np.flatnonzero(rise[:half] < ONSET_SHARE * rise.max()).max(initial=-1)) + 1
    if onset < LEAST_BASELINE_PHASES:
        raise DataError(f"The DCE has fewer than {LEAST_BASELINE_PHASES} phases before the bolus arrives.")
    followed_s = times_s[-1] - times_s[onset]
    if followed_s < WASH_IN_S:
        raise DataError(
            f"The DCE ends {followed_s:.0f} s after the bolus arrives, and a fit needs {WASH_IN_S:g} s."
        )
    wash_in = times_s[onset - 1 : np.searchsorted(times_s, times_s[onset] + WASH_IN_S) + 1]
    if (interval_s := np.diff(wash_in).max()) > LONGEST_INTERVAL_S:
        raise DataError(
            f"The DCE's phases are up to {interval_s:.0f} s apart during the wash-in, and a fit needs "
            f"{LONGEST_INTERVAL_S:g} s or less."
        )

    curve = signal - np.median(signal[:onset])
    seen = times_s <= times_s[onset] + SEARCH_S[0] + plasma.times_s[-1]
    fit = fit_tofts(curve[None, seen], times_s[seen], plasma, arrivals_s=times_s[onset] + SEARCH_S)
    misfit = np.sqrt(max(1 - fit.explained[0], 0))
    if misfit > LARGEST_MISFIT:
        raise DataError(f"The gland's signal in the DCE departs by {misfit:.0%} from any curve of uptake.")
    arrival_s = float(fit.arrival_s[0])
    before = max(int((times_s[:onset] <= arrival_s + LAG_S).sum()), LEAST_BASELINE_PHASES)
    # The first phase may not have reached the steady state, and is used only if there are few others.
    return Bolus(arrival_s, slice(int(before > 3), before))
