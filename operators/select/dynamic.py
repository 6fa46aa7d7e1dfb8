"""Chooses the DCE, whether its phases are one series, a series each, or frames of enhanced objects."""

from collections import Counter
from collections.abc import Hashable

from ..domain.study import Frame
from .chooser import LATER, ORIGINAL, Chooser, Merit
from .phases import timed_phases
from .stacks import Image, Stack, families, joined

MIN_PHASES = 5
LONG_PAUSE_S = 60.0
SHORTEST_USEFUL_S = 90.0
UNTIMED = "its headers do not say when each phase was acquired"
DIXON_WATER = frozenset({"W", "WATER"})
DIXON = DIXON_WATER | {"IP", "IN_PHASE", "OP", "OUT_PHASE", "OPP_PHASE", "OUT_OF_PHASE"}


def choose_dynamic(chooser: Chooser) -> None:
    stacks = chooser.sound("dce", _dynamics(chooser))
    timed = {stack: phases for stack in stacks if (phases := timed_phases(stack))}
    for stack in stacks:
        if not timed:
            chooser.give_up("dce", stack, UNTIMED)
        elif stack not in timed:
            chooser.pass_over(stack, UNTIMED)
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


def variant(frame: Frame) -> frozenset[str]:
    """What tells apart the reconstructions of one acquisition."""
    return frame.image_type & (DIXON | {"DERIVED", "MOCO"})


def _protocol(image: Image) -> Hashable:
    frame = image.frame
    settings = (round(value or 0, 1) for value in (frame.flip_deg, frame.tr_ms, frame.te_ms))
    return *settings, variant(frame)


def by_protocol(stacks: list[Stack]) -> list[Stack]:
    parts = []
    for stack in stacks:
        groups = stack.grouped(_protocol)
        parts += [stack] if len(groups) == 1 else map(stack.part, groups.values())
    return parts


def _dynamics(chooser: Chooser) -> list[Stack]:
    """Each series that holds a whole acquisition, and each run of like series that hold a phase or a few."""
    stacks = by_protocol(chooser.stacks_for("dce", lambda stack: stack.gradient_echo))
    found = [stack for stack in stacks if stack.repeats >= MIN_PHASES]
    short = [stack for stack in stacks if stack.repeats < MIN_PHASES]
    for family in families(short, lambda stack: _protocol(stack.images[0])):
        family = _without_forerunners(sorted(family, key=lambda stack: stack.order))
        phases = sum(stack.repeats for stack in family)
        if phases >= MIN_PHASES:
            found.append(joined(family))
        elif phases > 1:
            chooser.pass_over(joined(family), f"it has fewer than the {MIN_PHASES} phases that a DCE needs")
    if stacks and not found and "dce" in chooser.named:
        chooser.give_up("dce", stacks[0], f"it has fewer than {MIN_PHASES} like phases")
    return found


def _without_forerunners(family: list[Stack]) -> list[Stack]:
    """A test run, or one of the flip angles for T1, can have the very settings of the DCE."""
    names = [stack.protocol_name for stack in family]
    first = names.index(Counter(names).most_common(1)[0][0])
    apart = first and family[first].order[0] - family[first - 1].order[0] > LONG_PAUSE_S
    return family[first:] if apart else family
