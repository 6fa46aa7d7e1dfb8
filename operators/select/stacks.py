"""Splits a series into stacks: parallel images of one kind. A role goes to a stack, or to several."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..domain.study import Frame, Instance, Plane, Series, Study
from ..domain.volume import Grid
from .kinds import COMPUTED, SIGNAL, kind_of
from .lattice import Lattice, lattice_of, same_plane
from .phrases import series_named

DAY_S = 86_400
RECENT_PLANES = 8
FINEST_DIFFUSION_PIXEL_MM = 0.75
MAX_T1W_TE_MS = 15.0
MAX_T1W_TR_MS = 60.0
SAME_ORIGIN_MM = 0.5

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False, slots=True)
class Image:
    instance: Instance
    index: int  # Among the instance's frames.
    frame: Frame


Slots = list[list[Image]]  # For each slice of a grid, the images that lie there.


@dataclass(frozen=True, eq=False)
class Stack:
    series: tuple[Series, ...]
    images: tuple[Image, ...]
    kind: str
    dawn_s: float  # The study's clock starts here, so that it runs on past midnight.

    @property
    def frame(self) -> Frame:
        """The first, for what they all share."""
        return self.images[0].frame

    @property
    def name(self) -> str:
        return series_named(self.series)

    @property
    def description(self) -> str:
        return self.series[0].first.description

    @property
    def protocol_name(self) -> str:
        """The description without its numbers, which may count phases or echoes."""
        return re.sub(r"[\d.]+", "", self.description)

    @cached_property
    def lattice(self) -> Lattice:
        return lattice_of([image.frame for image in self.images])

    @property
    def grid(self) -> Grid:
        return self.lattice.grid

    @property
    def pixel_mm(self) -> float:
        return max(self.frame.plane.spacing_mm)

    @property
    def width_mm(self) -> float:
        return float(min(np.multiply(self.frame.plane.shape, self.frame.plane.spacing_mm)))

    @cached_property
    def repeats(self) -> int:
        """How many images a slice has, as a rule."""
        counts = sorted(len(slot) for slot in self.grouped(self.slice_of).values())
        return counts[len(counts) // 2]

    @cached_property
    def order(self) -> tuple[float, int]:
        """Sorts stacks as they were acquired."""
        clocks = [s for image in self.images if (s := self.clock_s(image)) is not None]
        return min(clocks, default=0.0), self.series[0].first.series_number or 0

    @cached_property
    def diffusion(self) -> bool:
        b_values = {image.frame.b_s_mm2 for image in self.images}
        marked = "EP" in self.frame.technique or "DIFFUSION" in self.frame.image_type
        # A T2w may carry a b-value too.
        weighted = any(b_values) and (len(b_values) > 1 or self.pixel_mm > FINEST_DIFFUSION_PIXEL_MM)
        return self.kind == COMPUTED or (self.kind == SIGNAL and (marked or weighted))

    @cached_property
    def gradient_echo(self) -> bool:
        """And T1-weighted or proton-density weighted, as DCE and the images for T1 are."""
        frame = self.frame
        if self.kind != SIGNAL or self.diffusion or (frame.te_ms or 0) > MAX_T1W_TE_MS:
            return False
        return "GR" in frame.technique or (
            "SE" not in frame.technique and 0 < (frame.tr_ms or 0) < MAX_T1W_TR_MS
        )

    def clock_s(self, image: Image) -> float | None:
        clock = image.frame.timing.clock_s
        return None if clock is None else (clock - self.dawn_s) % DAY_S

    def slice_of(self, image: Image) -> int:
        return self.lattice.slices[image.frame.position_mm]

    def slots(self, images: Iterable[Image] | None = None) -> Slots:
        slots: Slots = [[] for _ in range(self.grid.shape[0])]
        for image in self.images if images is None else images:
            slots[self.slice_of(image)].append(image)
        return slots

    def grouped(self, key: Callable[[Image], Key]) -> dict[Key, list[Image]]:
        groups = defaultdict(list)
        for image in self.images:
            groups[key(image)].append(image)
        return groups

    def part(self, images: Iterable[Image]) -> "Stack":
        images = tuple(images)
        used = {image.instance.series_uid for image in images}
        return Stack(tuple(one for one in self.series if one.uid in used), images, self.kind, self.dawn_s)

    def in_line_with(self, other: "Stack") -> bool:
        """Whether the two have the same rows and columns, whatever slices each has."""
        if not same_plane(self.frame.plane, other.frame.plane):
            return False
        if self.lattice is other.lattice:
            return True
        index = self.grid.to_index(other.grid.affine[:3, 3])
        index[0] -= round(index[0])
        return bool(np.abs(index * self.grid.spacing_mm).max() < SAME_ORIGIN_MM)


def joined(stacks: Sequence[Stack]) -> Stack:
    if len(stacks) == 1:
        return stacks[0]
    series = tuple(dict.fromkeys(one for stack in stacks for one in stack.series))
    return Stack(
        series, tuple(image for stack in stacks for image in stack.images), stacks[0].kind, stacks[0].dawn_s
    )


def families(stacks: Iterable[Stack], key: Callable[[Stack], Hashable]) -> list[list[Stack]]:
    """Stacks that are in line with each other and have the same key."""
    by_key: dict[Hashable, list[list[Stack]]] = defaultdict(list)
    for stack in stacks:
        known = by_key[key(stack)]
        family = next((family for family in known[-RECENT_PLANES:] if family[0].in_line_with(stack)), None)
        if family is None:
            known.append([stack])
        else:
            family.append(stack)
    return [family for known in by_key.values() for family in known]


def stacks_of(study: Study) -> dict[Series, list[Stack]]:
    frames = (frame for series in study.series for one in series.instances for frame in one.frames if frame)
    clocks = [frame.timing.clock_s for frame in frames if frame.timing.clock_s is not None]
    dawn_s = DAY_S / 2 if clocks and max(clocks) - min(clocks) > DAY_S * 0.75 else 0
    return {series: _split(series, dawn_s) for series in study.series}


def _split(series: Series, dawn_s: float) -> list[Stack]:
    planes: list[Plane] = []
    groups: dict[tuple[Plane, str], list[Image]] = defaultdict(list)
    for instance in series.instances:
        for index, frame in enumerate(instance.frames):
            if frame is None:
                continue
            plane = next((plane for plane in planes[-RECENT_PLANES:] if same_plane(plane, frame.plane)), None)
            if plane is None:
                planes.append(plane := frame.plane)
            groups[plane, kind_of(frame, series.first.description)].append(Image(instance, index, frame))
    return [Stack((series,), tuple(images), kind, dawn_s) for (_, kind), images in groups.items()]
