"""Chooses the DWI, and the ADC map and high-b image that go with it."""

from collections import defaultdict

from ..domain.parameters import HIGH_B_S_MM2
from .chooser import LATER, Chooser, Merit
from .kinds import COMPUTED
from .phrases import listed
from .selection import Part
from .stacks import Image, Stack, families, joined

SAME_B_SHARE = 0.025  # Scanners give the b-value of each direction as achieved: 995, 1000, 1005.
LOW_B_S_MM2 = 200.0
FITTED_B_S_MM2 = (500.0, 1100.0)
MIN_HIGH_B_S_MM2 = 600.0
TRACE_DIRECTIONS = 3
MAX_DWI_DIRECTIONS = 5


def choose_diffusion(chooser: Chooser) -> None:
    acquired = _acquired(chooser)
    maps = chooser.sound("adc", chooser.stacks_for("adc", lambda stack: stack.kind == "adc"))
    stacks = (stack for own in chooser.by_series.values() for stack in own)
    sources = [*acquired, *(stack for stack in stacks if _is_acquired(stack) and len(b_shells(stack)) > 1)]
    wanted = [_source(adc, sources) for adc in maps] if "adc" in chooser.named else []
    finer = Merit(
        "has finer voxels", lambda one: -round(one.pixel_mm * float(one.grid.spacing_mm[0]) ** 0.5 * 2)
    )
    whole = Merit("was not cut short", lambda one: _filled(one) > 0.8)
    dwi = chooser.best(
        "dwi",
        acquired,
        [
            Merit("is the source of the chosen ADC map", lambda one: one in wanted),
            chooser.parallel,
            chooser.covers,
            whole,
            Merit("is not a tensor acquisition", lambda one: _directions(one) <= MAX_DWI_DIRECTIONS),
            Merit("has the b-values that suit an ADC fit", _suits_fit),
            finer,
            LATER,
        ],
    )
    if dwi:
        shells = b_shells(dwi)
        parts = [Part(dwi, dwi.slots(images), b) for b, images in shells.items()]
        chooser.give("dwi", parts, f"acquired at b = {listed(shells)}")

    def belonging(role: str, stacks: list[Stack]) -> list[Stack]:
        """What was made from another DWI would not move with this one."""
        foreign = [
            one for one in stacks if role not in chooser.named and _source(one, sources) not in (None, dwi)
        ]
        for stack in foreign:
            chooser.pass_over(stack, "it was made from another DWI than the chosen one")
        return [stack for stack in stacks if stack not in foreign]

    with_dwi = Merit("lies on the grid of the DWI", lambda one: bool(dwi and dwi.in_line_with(one)))
    if adc := chooser.best(
        "adc", belonging("adc", maps), [chooser.parallel, chooser.covers, with_dwi, finer, LATER]
    ):
        chooser.give("adc", [Part(adc, adc.slots())], "marked as an ADC map")

    used = dwi.series if dwi else ()
    singles = chooser.stacks_for(
        "highb", lambda one: _is_high_b(one) and (one.kind == COMPUTED or one.series[0] not in used)
    )
    singles = belonging("highb", chooser.sound("highb", singles))
    nearer = Merit("has a b-value nearer to 1400", lambda one: -abs((_high_b(one)[0] or 1e6) - HIGH_B_S_MM2))
    if high := chooser.best("highb", singles, [chooser.covers, with_dwi, nearer, LATER]):
        b, images = _high_b(high)
        made = "calculated" if high.kind == COMPUTED else "acquired"
        chooser.give(
            "highb",
            [Part(high, high.slots(images), b)],
            f"{made} at " + (f"b = {b:g}" if b else "an unknown b"),
        )


def b_shells(stack: Stack) -> dict[float, list[Image]]:
    """The acquired images of each b-value, rising."""
    by_b = stack.grouped(lambda image: image.frame.b_s_mm2)
    unknown = by_b.pop(None, [])
    # GE and Canon may leave the element out at b = 0.
    if any(by_b) and 0 not in by_b and 2 * len(set(map(stack.slice_of, unknown))) > stack.grid.shape[0]:
        by_b[0.0] = unknown
    groups: dict[float, list[Image]] = defaultdict(list)
    start = -1.0
    for b in sorted(b for b in by_b if b is not None):
        start = start if b - start <= SAME_B_SHARE * b else b
        groups[start] += by_b[b]
    shells = {_median_b(images): images for images in groups.values()}

    originals = {
        b: [one for one in images if "DERIVED" not in one.frame.image_type] for b, images in shells.items()
    }
    if sum(map(bool, originals.values())) > 1:  # What is derived was appended to the acquisition.
        shells = {b: images for b, images in originals.items() if images}
    for b, images in shells.items():
        directed = [image for image in images if image.frame.direction]
        if len({image.frame.direction for image in directed}) >= TRACE_DIRECTIONS:
            shells[b] = directed
    return shells


def _median_b(images: list[Image]) -> float:
    return images[len(images) // 2].frame.b_s_mm2 or 0.0


def _is_acquired(stack: Stack) -> bool:
    return stack.diffusion and stack.kind != COMPUTED


def _acquired(chooser: Chooser) -> list[Stack]:
    """Stacks of several b-values. Failing those, series of one b-value each that are otherwise alike."""
    stacks = chooser.sound("dwi", chooser.stacks_for("dwi", _is_acquired))
    several = [stack for stack in stacks if len(b_shells(stack)) > 1]
    single = [stack for stack in stacks if stack not in several]
    for family in [] if several else families(single, lambda one: (one.frame.tr_ms, one.frame.te_ms)):
        latest = {one.frame.b_s_mm2: one for one in sorted(family, key=lambda one: one.order)}
        whole = joined([stack for stack in family if stack in latest.values()])
        if not whole.lattice.fault and len(b_shells(whole)) > 1:
            several.append(whole)
    for stack in [] if several else single:
        if "dwi" in chooser.named or (not b_shells(stack) and stack.repeats > 1):
            chooser.give_up("dwi", stack, "its headers do not give two b-values")
    return several


def _source(derived: Stack, acquired: list[Stack]) -> Stack | None:
    """The last DWI on its grid that was acquired before it."""
    before = [dwi for dwi in acquired if dwi.in_line_with(derived) and dwi.order <= derived.order]
    return max(before, key=lambda dwi: dwi.order, default=None)


def _filled(stack: Stack) -> float:
    shells = b_shells(stack).values()
    return sum(len(set(map(stack.slice_of, images))) for images in shells) / len(shells) / stack.grid.shape[0]


def _directions(stack: Stack) -> int:
    return max(len({image.frame.direction for image in images}) for images in b_shells(stack).values())


def _suits_fit(stack: Stack) -> bool:
    shells = b_shells(stack)
    return min(shells) <= LOW_B_S_MM2 and any(FITTED_B_S_MM2[0] <= b <= FITTED_B_S_MM2[1] for b in shells)


def _is_high_b(stack: Stack) -> bool:
    shells = b_shells(stack) if stack.diffusion else {}
    return stack.kind == COMPUTED or (len(shells) == 1 and min(shells) >= MIN_HIGH_B_S_MM2)


def _high_b(stack: Stack) -> tuple[float | None, list[Image]]:
    shells = b_shells(stack)
    b = min((b for b in shells if b), key=lambda b: abs(b - HIGH_B_S_MM2), default=None)
    return (b, shells[b]) if b else (None, list(stack.images))
