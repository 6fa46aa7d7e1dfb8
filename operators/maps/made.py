"""What the makers of maps hand back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..domain.errors import DataError
from ..domain.parameters import ParameterMap
from ..domain.volume import Volume


@dataclass
class Made:
    """The maps so far, and what there is to say about them. Each maker adds its own."""

    maps: dict[str, ParameterMap] = field(default_factory=dict)
    anatomy: dict[str, Volume] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    quality: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def optional(self, consequence: str) -> Iterator[None]:
        """Turns a fault in an input that the study can do without into a warning."""
        try:
            yield
        except DataError as error:
            self.warnings.append(f"{error} {consequence}")
