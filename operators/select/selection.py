"""Which images got which role, and why. It is made from headers alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..domain.errors import CadError
from ..domain.study import Series
from .phrases import series_named
from .stacks import Slots, Stack


@dataclass(frozen=True, eq=False)
class Part:
    """The images of one volume."""

    stack: Stack  # Gives the grid.
    slots: Slots
    value: float | None = None  # Its b-value, echo time or time.


@dataclass(frozen=True, eq=False)
class Choice:
    series: tuple[Series, ...]
    reason: str
    parts: tuple[Part, ...] = ()

    @property
    def stack(self) -> Stack:
        return self.parts[0].stack

    @property
    def name(self) -> str:
        return series_named(self.series)


@dataclass(eq=False)
class Selection:
    choices: dict[str, Choice] = field(default_factory=dict)  # By role.
    passed_over: dict[Series, str] = field(default_factory=dict)  # Why a series got no role.
    warnings: list[str] = field(default_factory=list)
    refusal: CadError | None = None  # Why the study cannot be analysed.

    @property
    def series(self) -> Mapping[str, tuple[str, ...]]:
        """The SeriesInstanceUIDs of each role. No other series needs to be fetched."""
        return {role: tuple(one.uid for one in choice.series) for role, choice in self.choices.items()}

    @property
    def instances(self) -> Mapping[str, list[str]]:
        """The SOPInstanceUIDs of each role's series, as `job_key` takes them."""
        return {
            role: sorted({instance.uid for one in choice.series for instance in one.instances})
            for role, choice in self.choices.items()
        }
