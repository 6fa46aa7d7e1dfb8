"""Lists as they stand in a message."""

from collections.abc import Iterable, Sequence

from ..domain.study import Series

MOST_LISTED = 8


def listed(values: Iterable[float]) -> str:
    words = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    if len(words) > MOST_LISTED:
        words[MOST_LISTED - 1 :] = [f"{len(words) - MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def series_named(several: Sequence[Series]) -> str:
    """By number. A description is free text, which may hold a name."""
    numbers = sorted({one.first.series_number for one in several if one.first.series_number is not None})
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"series {numbers[0]} to {numbers[-1]}"
    return f"series {listed(numbers)}" if numbers else "a series with no number"


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """As in "slice 3" or "slices 3, 4 and 9"."""
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listed(numbers)}"
