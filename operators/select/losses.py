"""Names the losses that the headers show, but that leave no gap in a volume."""

from collections.abc import Iterator

from ..domain.study import Study
from .phrases import series_named
from .roles import ROLES
from .selection import Selection

MAX_NUMBERS_PER_IMAGE = 1.5  # Beyond it, the series is numbered by some other rule.


def losses(study: Study, selection: Selection) -> Iterator[str]:
    choices = selection.choices
    for role, choice in choices.items():
        instances = [instance for series in choice.series for instance in series.instances]
        which = f"The {ROLES[role]} ({choice.name})"
        if count := sum(None in one.frames or (one.damaged and not one.frames) for one in instances):
            yield f"{which} has files that are damaged or incomplete, and were left out: {count}."
            continue
        numbers = {instance.number or 0 for instance in instances}
        if role == "t2w" and min(numbers) > 1 and max(numbers) < MAX_NUMBERS_PER_IMAGE * len(numbers):
            yield f"{which} is numbered from {min(numbers)}: its first slices may be missing."
        if role in ("adc", "highb", "dwi"):
            others = [choices[other].stack for other in ("adc", "highb", "dwi") if other in choices]
            slices = choice.stack.grid.shape[0]
            most = max((one.grid.shape[0] for one in others if one.in_line_with(choice.stack)), default=0)
            if slices < most:
                yield f"{which} has only {slices} of the {most} slices of the other diffusion images."
    for series in study.series:
        if series in selection.passed_over and series.first.damaged:
            yield f"Every file of {series_named([series])} is cut off or damaged, so it was left out."
