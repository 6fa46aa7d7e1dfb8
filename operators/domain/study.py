"""A study's headers, grouped into series. No pixel is decoded until a series is chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudyFiles:
    """Where one study lies. It is small and can be pickled, so it can be handed to another process."""

    uid: str


@dataclass(frozen=True, eq=False)
class Study:
    uid: str
