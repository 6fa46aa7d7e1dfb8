"""Lists as they stand in a message."""

from collections.abc import Iterable, Sequence

MOST_LISTED = 8


def listed(values: Iterable[float]) -> str:
    words = [f"{value:g}" for value in values]
    if len(words) > MOST_LISTED:
        words[MOST_LISTED - 1 :] = [f"{len(words) - MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """As in "slice 3" or "slices 3, 4 and 9"."""
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listed(numbers)}"
