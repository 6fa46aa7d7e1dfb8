"""Chooses what few studies have: multi-echo images, ready-made maps and spectroscopy."""

from .chooser import LATER, Chooser, Merit
from .kinds import MAPS, SIGNAL
from .phrases import listed
from .roles import ROLES
from .selection import Choice, Part
from .stacks import Stack, families, joined

MIN_ECHOES = 3
MAX_FIRST_ECHO_MS = 60.0
MIN_LAST_ECHO_MS = 60.0
SPECTROSCOPY_CLASS = "1.2.840.10008.5.1.4.1.1.4.2"


def choose_echoes(chooser: Chooser) -> None:
    stacks = chooser.stacks_for("echoes", _is_spin_echo)
    fitting = echo_sets(stacks)
    if stacks and not fitting and "echoes" in chooser.named:
        chooser.give_up("echoes", stacks[0], f"a T2 map needs {MIN_ECHOES} echo times, short and long")
    more = Merit("has more echoes", lambda stack: len(_echo_times(stack)))
    if best := chooser.best("echoes", chooser.sound("echoes", fitting), [chooser.covers, more, LATER]):
        echoes = best.grouped(lambda image: image.frame.te_ms)
        parts = [Part(best, best.slots(echoes[te_ms]), te_ms) for te_ms in _echo_times(best)]
        chooser.give("echoes", parts, f"spin echoes at {listed(_echo_times(best))} ms")


def echo_sets(stacks: list[Stack]) -> list[Stack]:
    """Each series of several spin echoes, and each run of like series of one echo each."""
    stacks = list(filter(_is_spin_echo, stacks))
    found = [stack for stack in stacks if stack.repeats >= MIN_ECHOES]
    single = [stack for stack in stacks if stack.repeats < MIN_ECHOES]
    for family in families(single, lambda stack: (stack.frame.tr_ms, stack.protocol_name)):
        found.append(joined(list({one.frame.te_ms: one for one in sorted(family, key=LATER.score)}.values())))
    return [stack for stack in found if _spans_decay(_echo_times(stack))]


def choose_ready_maps(chooser: Chooser) -> None:
    coded = Merit("declares its quantity", lambda stack: bool(stack.frame.quantity))
    for role in MAPS[1:]:  # The ADC map goes with the DWI.
        stacks = chooser.sound(role, chooser.stacks_for(role, lambda stack, role=role: stack.kind == role))
        if best := chooser.best(role, stacks, [chooser.covers, coded, LATER]):
            chooser.give(role, [Part(best, best.slots())], f"a ready-made {ROLES[role]}")


def choose_spectroscopy(chooser: Chooser) -> None:
    space = chooser.selection.choices["t2w"].series[0]
    found = tuple(
        series
        for series in chooser.named.get("spectroscopy", chooser.study.series)
        if any(one.sop_class == SPECTROSCOPY_CLASS for one in series.instances)
        and ("spectroscopy" in chooser.named or chooser.same_space(series, space))
    )
    if found:
        chooser.selection.choices["spectroscopy"] = Choice(found, "MR Spectroscopy objects")


def _is_spin_echo(stack: Stack) -> bool:
    return stack.kind == SIGNAL and not stack.diffusion and not stack.frame.technique & {"GR", "IR"}


def _echo_times(stack: Stack) -> list[float]:
    return sorted({image.frame.te_ms for image in stack.images if image.frame.te_ms})


def _spans_decay(times_ms: list[float]) -> bool:
    return (
        len(times_ms) >= MIN_ECHOES and times_ms[0] <= MAX_FIRST_ECHO_MS and times_ms[-1] >= MIN_LAST_ECHO_MS
    )
