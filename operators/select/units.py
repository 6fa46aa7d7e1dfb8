"""The units that ready-made maps declare."""

import re

# For each parameter, what one declared unit is in the unit of `parameters.UNITS`.
RATES = {"/min": 1.0, "1/min": 1.0, "min-1": 1.0, "/s": 60.0, "1/s": 60.0, "s-1": 60.0}
FACTORS = {
    "adc": {"mm2/s": 1e6, "um2/s": 1.0, "um2/ms": 1e3, "m2/s": 1e12, "cm2/s": 1e8},
    "t2": {"ms": 1.0, "s": 1e3},
    "ktrans": RATES,
    "kep": RATES,
    "ve": {"1": 1.0, "{ratio}": 1.0, "%": 0.01},
    "augc90": {"mmol/l.s": 1.0, "mmol.s/l": 1.0, "mmol/l.min": 60.0, "mmol.min/l": 60.0},
}
SPELLINGS = str.maketrans(
    {"²": "2", "µ": "u", "μ": "u", "^": None, "*": None, " ": None, "(": None, ")": None}
)
POWER_OF_TEN = re.compile(r"(?:x?10|1e)(-\d{1,2})[.x]?")


def unit_factor(parameter: str, unit: str) -> float | None:
    """What turns a value in `unit` into ours, if the unit is known: 1000 for an ADC in `10^-3 mm^2/s`."""
    unit = unit.lower().translate(SPELLINGS)
    power = POWER_OF_TEN.match(unit)
    factor = FACTORS[parameter].get(unit[power.end() :] if power else unit)
    return factor and factor * 10.0 ** (int(power[1]) if power else 0)
