"""The measurements as a Markdown table."""

from collections.abc import Sequence
from dataclasses import dataclass

from .cost import Cost

HEADER = (
    "| Job | Input | Time (s) | CPU (s) | Peak (MB) | Comparison |",
    "| --- | --- | ---: | ---: | ---: | --- |",
)


@dataclass(frozen=True)
class Row:
    name: str
    size: str
    note: str
    peer: str  # Empty for our own.
    cost: Cost | None  # None if it failed.


def markdown(rows: Sequence[Row]) -> str:
    """The rows of one job stand together."""
    ours = {(row.name, row.size): row.cost for row in rows if not row.peer}
    names = list(dict.fromkeys(row.name for row in rows))
    lines = list(HEADER)
    for row in sorted(rows, key=lambda row: names.index(row.name)):
        cost, comparison = row.cost, ""
        if cost and row.peer and (own := ours.get((row.name, row.size))):
            comparison = f"{cost.wall_s / own.wall_s:.1f} × our time"
        elif cost and not row.peer and row.size == "tenfold" and (usual := ours.get((row.name, "usual"))):
            comparison = f"{cost.wall_s / usual.wall_s:.1f} × the usual time"
        cells = [
            f"{row.name}, by {row.peer}" if row.peer else row.name,
            f"{row.size}: {row.note}" if row.note else row.size,
            *([_seconds(cost.wall_s), _seconds(cost.cpu_s), f"{cost.peak_mb:.0f}"] if cost else [""] * 3),
            comparison,
        ]
        lines.append(f"| {' | '.join(cell.replace('|', '/') for cell in cells)} |")
    return "\n".join(lines)


def _seconds(value: float) -> str:
    return f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"
