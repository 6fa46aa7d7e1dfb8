"""Chooses the DCE, however its phases are stored, and the images that give T1 before contrast."""

import re
from collections import Counter
from collections.abc import Hashable

from .chooser import LATER, ORIGINAL, Chooser, Merit
from .phases import timed_phases
from .phrases import listed
from .selection import Part
from .stacks import Image, Stack, families, joined

MIN_PHASES = 5
LONG_PAUSE_S = 60.0
SHORTEST_USEFUL_S = 90.0
DIXON_WATER = frozenset({"W", "WATER"})
DIXON = DIXON_WATER | {"IP", "IN_PHASE", "OP", "OUT_PHASE", "OPP_PHASE", "OUT_OF_PHASE"}


def choose_dynamic(chooser: Chooser) -> None:
    timed: dict[Stack, list[Part]] = {}
    for stack in chooser.sound("dce", _dynamics(chooser)):
        if phases := timed_phases(stack):
            timed[stack] = phases
        else:
            chooser.give_up("dce", stack, "its headers do not say when each phase was acquired")
    dce = chooser.best(
        "dce",
        list(timed),
        [
            chooser.covers,
            Merit("lasts long enough", lambda one: (timed[one][-1].value or 0) >= SHORTEST_USEFUL_S),
            Merit("has more phases", lambda one: len(timed[one])),
            Merit("is the water image", lambda one: bool(one.frame.image_type & DIXON_WATER)),
            ORIGINAL,
            Merit("has the shorter echo time", lambda one: -(one.frame.te_ms or 0)),
            LATER,
        ],
    )
    if dce:
        phases = timed[dce]
        chooser.give("dce", phases, f"gradient echo, {len(phases)} phases over {phases[-1].value:.0f} s")
        _choose_t1(chooser, dce)


def _protocol(image: Image) -> Hashable:
    frame = image.frame
    settings = (round(value or 0, 1) for value in (frame.flip_deg, frame.tr_ms, frame.te_ms))
    return *settings, frame.image_type & (DIXON | {"DERIVED", "MOCO"})


def _by_protocol(stacks: list[Stack]) -> list[Stack]:
    parts = []
    for stack in stacks:
        groups = stack.grouped(_protocol)
        parts += [stack] if len(groups) == 1 else map(stack.part, groups.values())
    return parts


def _dynamics(chooser: Chooser) -> list[Stack]:
    """Each series that holds a whole acquisition, and each run of like series that hold a phase or a few."""
    stacks = _by_protocol(chooser.stacks_for("dce", lambda stack: stack.gradient_echo))
    found = [stack for stack in stacks if stack.repeats >= MIN_PHASES]
    short = [stack for stack in stacks if stack.repeats < MIN_PHASES]
    for family in families(short, lambda stack: _protocol(stack.images[0])):
        family = _without_forerunners(sorted(family, key=lambda stack: stack.order))
        if sum(stack.repeats for stack in family) >= MIN_PHASES:
            found.append(joined(family))
    if stacks and not found and "dce" in chooser.named:
        chooser.give_up("dce", stacks[0], f"it has fewer than {MIN_PHASES} like phases")
    return found


def _without_forerunners(family: list[Stack]) -> list[Stack]:
    """A test run, or one of the flip angles for T1, can have the very settings of the DCE."""
    names = [re.sub(r"[\d.]+", "", stack.description) for stack in family]
    first = names.index(Counter(names).most_common(1)[0][0])
    apart = first and family[first].order[0] - family[first - 1].order[0] > LONG_PAUSE_S
    return family[first:] if apart else family


def _choose_t1(chooser: Chooser, dce: Stack) -> None:
    """Several flip angles on one grid, or a reference on the grid of the DCE."""
    used = set(dce.images)
    stacks = [
        stack
        for stack in _by_protocol(chooser.stacks_for("t1", lambda stack: stack.gradient_echo))
        if stack.frame.flip_deg
        and stack.frame.tr_ms
        and stack.images[0] not in used
        and not stack.lattice.fault
    ]
    if "t1" not in chooser.named:
        alike = dce.frame.image_type & DIXON
        stacks = [one for one in stacks if one.order < dce.order and one.frame.image_type & DIXON == alike]
    sets: dict[Stack, list[Stack]] = {}
    for family in families(stacks, lambda stack: "DERIVED" in stack.frame.image_type):
        ordered = sorted(family, key=lambda stack: (stack.order, -(stack.frame.te_ms or 0)))
        latest = {(stack.frame.flip_deg, stack.frame.tr_ms): stack for stack in ordered}
        differs = latest.keys() - {(dce.frame.flip_deg, dce.frame.tr_ms)}
        if len({flip for flip, _ in latest}) > 1 or (differs and dce.in_line_with(family[0])):
            sets[joined(list(latest.values()))] = sorted(
                latest.values(), key=lambda one: one.frame.flip_deg or 0
            )
    merits = [Merit("has more flip angles", lambda one: len(sets[one])), ORIGINAL, chooser.covers, LATER]
    if best := chooser.best("t1", list(sets), merits):
        flips = listed(stack.frame.flip_deg or 0 for stack in sets[best])
        parts = [Part(stack, stack.slots()) for stack in sets[best]]
        chooser.give("t1", parts, f"gradient echo before the DCE, at {flips}°")
