"""T2 from a multi-echo series."""

from collections.abc import Mapping

import numpy as np

from ..domain.errors import DataError
from ..domain.parameters import ParameterMap
from ..domain.volume import Volume
from .decay import fit_decay
from .made import Made
from .ready import plausible_median
from .region import around

LEAST_SPAN_MS = 40.0
LONGEST_T2_MS = 3000.0  # Longer than water's, so noise.
T2W_ECHO_MS = 100.0


def add_t2_map(echoes: Mapping[float, Volume], gland: Volume, made: Made) -> None:
    """Raises if the echoes give no sound T2."""
    times_ms = sorted(echoes)
    # The first echo of a train lacks the stimulated echoes that the others have, and lies below their line.
    if len(times_ms) > 3:
        del times_ms[0]
    if times_ms[-1] - times_ms[0] < LEAST_SPAN_MS:
        raise DataError(f"The echoes span less than the {LEAST_SPAN_MS:g} ms that a T2 fit needs.")
    images = {time: around(gland, echoes[time], "the multi-echo series") for time in times_ms}
    _, rate = fit_decay(images, weighted=True)
    t2 = rate.with_array(1 / np.where(rate.array > 1 / LONGEST_T2_MS, rate.array, np.float32(np.nan)))
    plausible_median("t2", t2, gland, "the T2 fitted to the echoes")
    method = f"fitted to {len(times_ms)} echoes from {times_ms[0]:g} to {times_ms[-1]:g} ms"
    made.maps["t2"] = ParameterMap(t2, "t2", method)
    made.anatomy["t2"] = images[min(times_ms, key=lambda time: abs(time - T2W_ECHO_MS))]
