"""The `--series ROLE=SERIES` option, which gives roles by hand."""

import re
from collections.abc import Iterable

from ..domain.errors import UsageError
from ..domain.study import Series, Study
from .roles import ROLES

NONE = "none"
NUMBERS = re.compile(r"(\d{1,12})(?:-(\d{1,12}))?")


def parse_choices(arguments: Iterable[str] | None) -> dict[str, str]:
    """From `t2w=4`, `dce=10-54`, `t1=7,8`, `adc=none` or `dwi=UID` to `Request.chosen_series`."""
    chosen: dict[str, str] = {}
    for argument in arguments or ():
        role, _, series = (part.strip() for part in argument.partition("="))
        role = role.lower().replace("-", "").replace("_", "")
        if role not in ROLES or not series:
            raise UsageError(f"--series takes ROLE=SERIES, as in t2w=4; the roles are {', '.join(ROLES)}.")
        if role in chosen:
            raise UsageError(f"--series gives {role} twice: list its series with commas instead.")
        chosen[role] = NONE if series.lower() == NONE else series
    if chosen.get("t2w") == NONE:
        raise UsageError("--series t2w=none is not possible: the analysis needs a T2w.")
    return chosen


def named_series(study: Study, role: str, names: str) -> list[Series]:
    found: list[Series] = []
    for name in () if names == NONE else (name.strip() for name in names.split(",")):
        matches = [series for series in study.series if series.uid == name]
        if not matches and (numbers := NUMBERS.fullmatch(name)):
            wanted = range(int(numbers[1]), int(numbers[2] or numbers[1]) + 1)
            numbered = [series for series in study.series if series.first.series_number is not None]
            matches = [series for series in numbered if series.first.series_number in wanted]
        if not matches:
            raise UsageError(f"--series {role}={name} names no series of the study: `inspect` lists them.")
        found += matches
    return found
