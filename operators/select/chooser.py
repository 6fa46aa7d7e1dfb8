"""What every role has in common: who may stand, the user's choice, ranking, and the record of reasons."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..domain.errors import DataError
from ..domain.study import Series, Study
from .choices import named_series
from .kinds import COMPUTED, MAPS, SIGNAL
from .options import SelectOptions
from .organ import contains, far_part
from .phrases import series_named
from .roles import ROLES
from .selection import Choice, Part, Selection
from .stacks import Stack, stacks_of

MIN_SLICES = 3
PARALLEL_COSINE = 0.8
# Points about the middle of the T2w, where the gland is taken to lie.
GLAND_PROBES_MM = np.array(list(product((-20, -10, 0, 10, 20), (-20, 0, 20), (-20, 0, 20))))[:, ::-1]


class Merit(NamedTuple):
    """One step of a ranking. The higher score wins, and `phrase` says how the winner differs."""

    phrase: str
    score: Callable[[Stack], Any]


LATER = Merit("was acquired later", lambda stack: stack.order)
ORIGINAL = Merit("is an original image", lambda stack: "DERIVED" not in stack.frame.image_type)


class Chooser:
    def __init__(self, study: Study, options: SelectOptions, chosen_series: Mapping[str, str]) -> None:
        self.study, self.options, self.selection = study, options, Selection()
        self.by_series = stacks_of(study)
        self.named = {role: named_series(study, role, names) for role, names in chosen_series.items()}
        self._taken = {series for named in self.named.values() for series in named}
        self.free = [
            stack for stacks in self.by_series.values() for stack in stacks if self._may_stand(stack)
        ]
        self.covers = Merit("covers more of the T2w's middle", lambda stack: round(self._coverage(stack) * 2))
        self.parallel = Merit("lies in the plane of the T2w", self._is_parallel)

    def stacks_for(self, role: str, fits: Callable[[Stack], bool]) -> list[Stack]:
        """The free stacks that fit. If the user named series: those that fit, or else the largest of each."""
        if role not in self.named:
            return [stack for stack in self.free if fits(stack)]
        stacks = []
        for series in self.named[role]:
            own = self.by_series[series]
            if not own:
                raise DataError(
                    f"--series {role} names {series_named([series])}, which has no images that can be placed."
                )
            stacks += [stack for stack in own if fits(stack)] or [max(own, key=lambda one: len(one.images))]
        return stacks

    def best(self, role: str, stacks: Sequence[Stack], merits: Sequence[Merit]) -> Stack | None:
        """The first of the ranking. The others are told why they lost."""
        preferred = Merit(
            "is preferred in the settings", lambda one: contains(one.description, self.options.prefer)
        )
        merits = [preferred, *merits]
        scores = {stack: [merit.score(stack) for merit in merits] for stack in stacks}
        winner = max(stacks, key=lambda stack: (scores[stack], stack.series[0].uid), default=None)
        for stack in stacks:
            if winner and stack is not winner:
                steps = zip(merits, scores[winner], scores[stack], strict=True)
                phrase = next((merit.phrase for merit, a, b in steps if a != b), "is its equal")
                self.pass_over(stack, f"for the {ROLES[role]}, {winner.name} {phrase}")
        return winner

    def sound(self, role: str, stacks: Iterable[Stack]) -> list[Stack]:
        """Those that form a volume, and show the place that the T2w shows."""
        kept = []
        for stack in stacks:
            free = role not in self.named
            if free and len(stack.lattice.slices) < MIN_SLICES:
                self.pass_over(stack, "it has too few parallel slices")
            elif stack.lattice.fault:
                self.give_up(role, stack, stack.lattice.fault)
            elif free and not self._coverage(stack):
                self.pass_over(stack, "it does not cover the middle of the T2w")
            else:
                kept.append(stack)
        return kept

    def give(self, role: str, parts: Sequence[Part], reason: str) -> None:
        series = tuple(dict.fromkeys(one for part in parts for one in part.stack.series))
        reason = f"chosen with --series; {reason}" if role in self.named else reason
        self.selection.choices[role] = Choice(series, reason, tuple(parts))

    def give_up(self, role: str, stack: Stack, why: str) -> None:
        """For a stack that is meant for the role, but cannot serve."""
        if role in self.named:
            raise DataError(f"{stack.name.capitalize()} cannot be the {ROLES[role]}: {why}.")
        self.pass_over(stack, why)
        self.selection.warnings.append(f"The {ROLES[role]} in {stack.name} was left out: {why}.")

    def pass_over(self, stack: Stack, why: str) -> None:
        for series in stack.series:
            self.selection.passed_over[series] = why

    def keep_with(self, t2w: Stack) -> None:
        """From now on, only stacks in the T2w's frame of reference stand."""
        self._t2w = t2w
        self._probes = t2w.grid.to_lps_mm((np.array(t2w.grid.shape) - 1) / 2) + GLAND_PROBES_MM
        kept = []
        for stack in self.free:
            if not self.same_space(stack.series[0], t2w.series[0]):
                self.pass_over(stack, "it has another frame of reference than the T2w")
            elif stack is not t2w:
                kept.append(stack)
        self.free = kept

    def same_space(self, one: Series, other: Series) -> bool:
        """Some anonymisers give each series a frame of reference of its own. It then says nothing."""
        spaces = {one.first.frame_of_reference, other.first.frame_of_reference} - {""}
        return len(spaces) < 2 or self._spaces_say_nothing

    @cached_property
    def _spaces_say_nothing(self) -> bool:
        spaces = [series.first.frame_of_reference for series, stacks in self.by_series.items() if stacks]
        return len(set(spaces)) == len(spaces)

    def _is_parallel(self, stack: Stack) -> bool:
        return abs(float(stack.grid.axes[:, 0] @ self._t2w.grid.axes[:, 0])) > PARALLEL_COSINE

    def _coverage(self, stack: Stack) -> float:
        indices = stack.grid.to_index(self._probes)
        return float(((indices > -0.5) & (indices < np.array(stack.grid.shape) - 0.5)).all(axis=1).mean())

    def _may_stand(self, stack: Stack) -> bool:
        series = stack.series[0]
        if series in self._taken:
            why = "it was chosen with --series for a role that it cannot have"
        elif series.first.modality not in ("MR", "") and stack.kind not in MAPS:
            why = "it is not MR"
        elif contains(stack.description, self.options.ignore):
            why = "the settings ignore it"
        elif "t2w" not in self.named and (part := far_part(series.first.body_part, self.options)):
            why = f"its body part is {part}"
        elif stack.kind not in (SIGNAL, COMPUTED, *MAPS):
            why = f"it is {stack.kind}"
        else:
            return True
        self.pass_over(stack, why)
        return False
