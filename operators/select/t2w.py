"""Chooses the axial T2w, on which everything else is laid."""

import math
import re

import numpy as np

from ..domain.errors import DataError
from .chooser import LATER, ORIGINAL, Chooser, Merit
from .extras import echo_sets
from .kinds import SIGNAL
from .phrases import numbered
from .selection import Part
from .stacks import Stack

MIN_TE_MS = 60.0
MIN_TR_MS = 1000.0
USUAL_TE_MS = 110.0
TE_LEEWAY_MS = 45.0
MIN_SLICES = 8
MAX_PIXEL_MM = 1.5
MAX_SLICE_MM = 6.5
USUAL_WIDTH_MM = 300.0
USUAL_LENGTH_MM = 45.0
FINE_PIXEL_MM = 0.75
NAMED_T2 = re.compile(r"t2(?![ _]?(\*|star|map))", re.IGNORECASE)


def choose_t2w(chooser: Chooser) -> Stack | None:
    stacks = chooser.stacks_for("t2w", lambda stack: _fits(chooser, stack))
    stacks = [_one_volume(stack) for stack in stacks]
    best = chooser.best("t2w", stacks, _merits(chooser, stacks))
    if best is None:
        return None
    frame, slices = best.frame, best.grid.shape[0]
    timing = f"TE {frame.te_ms:g} ms, " if frame.te_ms else ""
    reason = f"{_orientation(best)}, {timing}{slices} slices with {best.pixel_mm:.2g} mm pixels"
    if fault := _damage(best):
        chooser.pass_over(best, fault)
        other = "; --series t2w=NUMBER chooses another" if len(stacks) > 1 else ""
        raise DataError(f"The T2w ({best.name}) cannot be used: {fault}{other}.")
    chooser.give("t2w", [Part(best, best.slots())], reason)
    if frame.technique & {"FS", "IR"} or not is_prostate_protocol(best):
        chooser.selection.warnings.append(
            f"The T2w ({best.name}) is fat-suppressed or wide, unlike those that the models know."
        )
    return best


def _merits(chooser: Chooser, stacks: list[Stack]) -> list[Merit]:
    diffusion = [stack.series[0] for stack in chooser.free if stack.diffusion or stack.kind == "adc"]
    echoes = {series for stack in echo_sets(chooser.free) for series in stack.series}

    def with_diffusion(stack: Stack) -> bool:
        return any(chooser.same_space(stack.series[0], series) for series in diffusion)

    return [
        Merit("shares its frame of reference with diffusion images", with_diffusion),
        Merit("has no fat suppression", lambda one: not one.frame.technique & {"FS", "IR"}),
        Merit("has a small field of view", is_prostate_protocol),
        Merit("is not a single-shot image", lambda one: "SS" not in one.frame.technique),
        Merit("is not one of several echoes", lambda one: one.series[0] not in echoes),
        Merit("covers the length of a gland", lambda one: _length_mm(one) >= USUAL_LENGTH_MM),
        Merit("was not cut short", lambda one: not _cut_short(one, stacks)),
        ORIGINAL,
        Merit("has finer pixels", lambda one: -math.ceil(one.pixel_mm / FINE_PIXEL_MM)),
        Merit("is a 2-D acquisition", lambda one: "3D" not in one.frame.technique),
        Merit(
            "has the usual echo time", lambda one: abs((one.frame.te_ms or 0) - USUAL_TE_MS) < TE_LEEWAY_MS
        ),
        LATER,
    ]


def is_prostate_protocol(t2w: Stack) -> bool:
    return t2w.width_mm <= USUAL_WIDTH_MM


def _fits(chooser: Chooser, stack: Stack) -> bool:
    if stack.kind != SIGNAL or stack.diffusion:
        return False
    frame = stack.frame
    te_ms = max(image.frame.te_ms or 0 for image in stack.images)
    if te_ms:
        weighted = te_ms >= MIN_TE_MS and (frame.tr_ms or MIN_TR_MS) >= MIN_TR_MS
    else:  # Stripped by an anonymiser.
        weighted = "GR" not in frame.technique and (
            "T2" in frame.image_type or NAMED_T2.search(stack.description)
        )
    if not weighted:
        return False
    beside = [other for other in chooser.by_series[stack.series[0]] if len(other.lattice.slices) > 1]
    if any(_orientation(other) != _orientation(stack) for other in beside):
        why = "it is a localiser in several planes"
    elif _orientation(stack) != "axial":
        why = f"it is a {_orientation(stack)} T2w"
    elif echo_sets([stack]):
        return False
    elif len(stack.lattice.slices) < MIN_SLICES:
        why = "it has too few slices for the T2w"
    elif stack.pixel_mm > MAX_PIXEL_MM or (
        stack.grid.spacing_mm[0] > MAX_SLICE_MM and not stack.lattice.fault
    ):
        why = "it is too coarse for the T2w"
    else:
        return True
    chooser.pass_over(stack, why)
    return False


def _one_volume(stack: Stack) -> Stack:
    """Of two echoes the more usual one, and of whole repeats in one series the later."""
    if stack.repeats == 1:
        return stack
    echoes = stack.grouped(lambda image: image.frame.te_ms or 0)
    stack = stack.part(echoes[min(echoes, key=lambda te_ms: abs(te_ms - USUAL_TE_MS))])
    runs = stack.grouped(
        lambda image: (image.frame.timing.temporal_position or 0, image.frame.timing.acquisition_number or 0)
    )
    whole = [run for run in sorted(runs) if len(set(map(stack.slice_of, runs[run]))) == stack.grid.shape[0]]
    return stack.part(runs[whole[-1]]) if whole else stack


def _orientation(stack: Stack) -> str:
    return ("sagittal", "coronal", "axial")[int(np.abs(stack.grid.axes[:, 0]).argmax())]


def _length_mm(stack: Stack) -> float:
    return stack.grid.shape[0] * float(stack.grid.spacing_mm[0])


def _cut_short(stack: Stack, others: list[Stack]) -> bool:
    return any(stack.in_line_with(other) and _length_mm(stack) < 0.8 * _length_mm(other) for other in others)


def _damage(stack: Stack) -> str | None:
    if damaged := sum(instance.damaged for instance in stack.series[0].instances):
        return f"{damaged} of its files {'is' if damaged == 1 else 'are'} cut off or damaged"
    if stack.lattice.fault:
        return stack.lattice.fault
    lost = [index + 1 for index, slot in enumerate(stack.slots()) if not slot]
    return f"it lacks {numbered('slice', lost)} of {stack.grid.shape[0]}" if lost else None
