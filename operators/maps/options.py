"""The `maps` section of the settings."""

from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ..domain.errors import DataError, UsageError
from ..domain.options import Options
from ..domain.tables import read_table

WHOLE_BLOOD = {"plasma_mm": False, "blood_mm": True}
PLAUSIBLE_PEAK_MM = (0.5, 50.0)
ONSET_SHARE = 0.05  # Of the peak.
LEAST_FOLLOWED_S = 90.0
LONGEST_S = 3600.0


class MeasuredInput(Options):
    """An arterial input function. It holds the values and not the file's name, so that they enter the key."""

    times_s: tuple[float, ...]
    concentrations_mm: tuple[float, ...]
    whole_blood: bool

    @property
    def onset_s(self) -> float:
        """The last time before the peak at which there was next to no contrast agent."""
        peak = self.concentrations_mm.index(max(self.concentrations_mm))
        low = (
            i for i in range(peak) if self.concentrations_mm[i] < ONSET_SHARE * self.concentrations_mm[peak]
        )
        return self.times_s[max(low, default=0)]

    @model_validator(mode="after")
    def _is_a_bolus(self) -> Self:
        times, values, (low, high) = self.times_s, self.concentrations_mm, PLAUSIBLE_PEAK_MM
        if not times or len(times) != len(values) or any(a >= b for a, b in pairwise(times)):
            raise UsageError(
                "The input function must have one concentration for each time, and rising times."
            )
        if not low <= max(values) <= high:
            raise UsageError(
                f"The input function peaks at {max(values):g}, not at {low:g} to {high:g} mmol/L."
            )
        if values[0] >= ONSET_SHARE * max(values):
            raise UsageError("The input function must start before the bolus arrives.")
        if not LEAST_FOLLOWED_S <= (followed_s := times[-1] - self.onset_s) <= LONGEST_S:
            raise UsageError(
                f"The input function ends {followed_s:g} s after the bolus arrives, not {LEAST_FOLLOWED_S:g} "
                f"to {LONGEST_S:g} s; check the unit of its times."
            )
        return self


class MapsOptions(Options):
    tofts: Literal["standard", "extended"] = Field(
        default="standard", description="The model for DCE. The extended one has a term for blood vessels."
    )
    input_function: MeasuredInput | None = Field(
        default=None,
        description="A CSV file with the columns time_s, and plasma_mM or blood_mM. By default, Parker's.",
    )
    haematocrit: float = Field(default=0.42, ge=0.15, le=0.7, description="Turns blood values into plasma's.")
    relaxivity_per_mm_s: float = Field(
        default=4.5, ge=1, le=30, description="The contrast agent's r1, in L/(mmol·s)."
    )
    t1_s: float | None = Field(
        default=None,
        ge=0.8,
        le=2.5,
        description="The gland's T1 where the study gives none. By default 1.6 s, or 1.3 s below 2 T.",
    )
    motion_correction: bool = Field(default=True, description="Correct motion between the DCE's phases.")

    @field_validator("input_function", mode="before")
    @classmethod
    def _read(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str | Path):
            return value
        try:
            return _read_input(Path((info.context or {}).get("folder", "")) / Path(value).expanduser())
        except DataError as error:
            raise UsageError(str(error)) from error


def _read_input(path: Path) -> MeasuredInput:
    rows = read_table(path, ["time_s"])
    columns = [column for column in WHOLE_BLOOD if any(column in row.cells for row in rows)]
    if len(columns) != 1:
        raise DataError(f"{path.name} must have values in one column named plasma_mM or blood_mM.")
    samples = []
    for row in rows:
        samples.append((row.number("time_s"), row.number(columns[0])))
        if None in samples[-1]:
            raise row.error("both a time and a concentration are needed")
    times_s, values = zip(*sorted(samples), strict=True)
    return MeasuredInput(times_s=times_s, concentrations_mm=values, whole_blood=WHOLE_BLOOD[columns[0]])
