"""The regions that outputs show, each with one name, number and colour everywhere."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..domain.case import Measured
from ..domain.contours import contours
from ..domain.result import Lesion
from ..domain.volume import Volume

Kind = Literal["gland", "peripheral", "central", "lesion", "not assessed"]
Colour = tuple[int, int, int]

COLOURS: dict[Kind, Colour] = {
    "gland": (70, 200, 255),
    "peripheral": (110, 200, 120),
    "central": (200, 190, 120),
    "lesion": (255, 60, 60),
    "not assessed": (130, 150, 255),
}


@dataclass(frozen=True, eq=False)
class Segment:
    number: int  # In the SEG.
    kind: Kind
    label: str
    mask: Volume
    lesion: Lesion | None = None
    rank: int | None = None  # The lesion's own number, 1 for the most suspicious.
    given: bool = False  # By the user, and not found by the software.

    @cached_property
    def contours(self) -> dict[int, list[np.ndarray]]:
        return contours(self.mask)


def segments_of(case: Measured) -> list[Segment]:
    """The gland first. A region with no voxel is left out."""
    gland = case.gland
    found: list[Segment] = []

    def add(kind: Kind, label: str, mask: np.ndarray, **more: Any) -> None:
        if mask.any():
            found.append(Segment(len(found) + 1, kind, label, gland.with_array(mask), **more))

    add("gland", "Prostate gland", gland.array, given=case.request.gland_mask is not None)
    add("peripheral", "Peripheral zone (estimated)", case.zones.array == 1)
    add("central", "Central gland (estimated)", case.zones.array == 2)
    for rank, lesion in enumerate(case.findings.lesions, 1):
        add("lesion", f"Lesion {rank}", case.lesion_labels.array == rank, lesion=lesion, rank=rank)
    add("not assessed", "Not assessed", gland.array & np.isnan(case.probability.array))
    return found
