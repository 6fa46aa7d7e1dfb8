"""Sorts the images of a dynamic acquisition into phases, and times them. An interval is never guessed."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import pairwise
from statistics import median

import numpy as np

from .selection import Part
from .stacks import Image, Stack

MIN_INTERVAL_S = 0.3
MIN_FILL = 0.6  # Of phases × slices, for a label to be that of a phase rather than of a slice.
MAX_CROWDING = 1.1
CLOCK_JITTER = 0.02  # Of the interval.

Clock = Callable[[Image], float | None]


def timed_phases(stack: Stack) -> list[Part] | None:
    """In order, with the time of each since the first. None if the headers do not tell them apart in time."""
    clocks: list[Clock] = [
        lambda image: image.frame.timing.dynamic_s,
        lambda image: image.frame.timing.trigger_s,
        stack.clock_s,
    ]
    labelled = _by_label(stack)
    for clock in clocks:
        times = {image: clock(image) for image in stack.images}
        known = {image: time for image, time in times.items() if time is not None}
        if len(known) < MIN_FILL * len(times):
            continue
        phases = labelled or _by_time(stack, known)
        by_time: dict[float, list[Image]] = defaultdict(list)  # A phase that is stored twice is one.
        for images in phases:
            if own := [known[image] for image in images if image in known]:
                by_time[median(own)] += images
        timed = sorted(by_time.items())
        if len(timed) >= max(len(phases) / 2, 2) and all(_follows(*pair) for pair in pairwise(timed)):
            return [Part(stack, stack.slots(images), time - timed[0][0]) for time, images in timed]
    return None


def _follows(earlier: tuple[float, list[Image]], later: tuple[float, list[Image]]) -> bool:
    one, other = earlier[1][0], later[1][0]
    positions = one.frame.timing.temporal_position or 0, other.frame.timing.temporal_position or 0
    in_order = one.instance.series_uid != other.instance.series_uid or positions[0] <= positions[1]
    return in_order and later[0] - earlier[0] >= MIN_INTERVAL_S


def _by_label(stack: Stack) -> list[list[Image]] | None:
    """By the first label that gives each phase one image a slice."""
    labels: list[Callable[[Image], Hashable]] = [
        lambda image: image.frame.timing.temporal_position,
        lambda image: image.frame.timing.acquisition_number,
        lambda image: image.instance,
        lambda image: image.frame.timing,
    ]
    moments = len(
        {(image.instance.series_uid, image.frame.timing, stack.slice_of(image)) for image in stack.images}
    )
    slices = len(set(stack.lattice.slices.values()))
    for label in labels:
        groups = stack.grouped(lambda image, label=label: (image.instance.series_uid, label(image)))
        filled = sum(len(set(map(stack.slice_of, images))) for images in groups.values())
        if filled >= MIN_FILL * len(groups) * slices and moments <= MAX_CROWDING * filled:
            return list(groups.values())
    return None


def _by_time(stack: Stack, times: dict[Image, float]) -> list[list[Image]]:
    """For a time on each slice. Of the fullest slices, the first acquired marks where phases start."""
    slots = [slot for slot in stack.slots(times) if slot]
    series = [sorted({times[image] for image in slot}) for slot in slots]
    starts = np.array(max(series, key=lambda own: (len(own), -own[0])))
    if len(starts) < 2:
        return []
    jitter = CLOCK_JITTER * float(np.diff(starts).min())
    phases: dict[int, list[Image]] = defaultdict(list)
    for slot, own in zip(slots, series, strict=True):
        lead = max(starts[0] - own[0], 0) + jitter
        for image in slot:
            phases[int(np.searchsorted(starts, times[image] + lead, side="right"))].append(image)
    return list(phases.values())
