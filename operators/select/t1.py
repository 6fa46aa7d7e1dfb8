"""Chooses the images that give T1 before contrast."""

from .chooser import LATER, Chooser, Merit
from .dynamic import by_protocol, variant
from .phrases import listed
from .selection import Part
from .stacks import Stack, families, joined


def choose_t1(chooser: Chooser) -> None:
    """Several flip angles on one grid, or a reference on the grid of the DCE."""
    if "dce" not in chooser.selection.choices:
        return
    dce = chooser.selection.choices["dce"].stack
    used = set(dce.images)
    stacks = by_protocol(chooser.stacks_for("t1", lambda stack: stack.gradient_echo))
    stacks = [one for one in stacks if all(_settings(one)) and one.images[0] not in used]
    if "t1" not in chooser.named:
        stacks = [one for one in stacks if one.order < dce.order and variant(one.frame) <= variant(dce.frame)]

    sets: dict[Stack, list[Stack]] = {}
    for family in families(chooser.sound("t1", stacks), lambda stack: variant(stack.frame)):
        family.sort(key=lambda stack: (stack.order, -(stack.frame.te_ms or 0)))
        latest = {_settings(stack): stack for stack in family}
        if sum(tr_ms == dce.frame.tr_ms for _, tr_ms in latest) == 1:  # A mere test run of the DCE.
            latest.pop(_settings(dce), None)
        if len({flip for flip, _ in latest}) > 1 or (latest and dce.in_line_with(family[0])):
            members = [latest[settings] for settings in sorted(latest)]
            sets[joined(members)] = members
    more = Merit("has more flip angles", lambda one: len(sets[one]))
    if best := chooser.best("t1", list(sets), [more, chooser.covers, LATER]):
        flips = listed(_settings(stack)[0] for stack in sets[best])
        parts = [Part(stack, stack.slots()) for stack in sets[best]]
        chooser.give("t1", parts, f"gradient echo before the DCE, at {flips}°")


def _settings(stack: Stack) -> tuple[float, float]:
    return stack.frame.flip_deg or 0, stack.frame.tr_ms or 0
