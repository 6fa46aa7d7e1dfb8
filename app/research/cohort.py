"""A cohort: one folder a patient, with a gland mask, parameter maps and, for training, a lesion mask."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...operators.domain.errors import DataError
from ...operators.domain.parameters import UNITS
from ...operators.domain.tables import read_table
from ...operators.domain.volume import Volume
from ...operators.domain.volume_files import SUFFIXES, read_volume
from .folders import finder, visible
from .progress import warn

CASES_FILE = "cases.csv"
PROSTATEX_FAILED_KTRANS = 0.80566  # The organisers' maps hold this, or 0, where their fit failed.


@dataclass(frozen=True)
class Patient:
    """Images are read when asked for, and each keeps its own grid."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            if str(error).startswith(f"Case {self.name}: "):
                raise
            raise DataError(f"Case {self.name}: {error}") from error

    def path(self, image: str) -> Path | None:
        names = {image + suffix for suffix in SUFFIXES}
        found = sorted(path for path in self.folder.iterdir() if path.name.lower() in names)
        if len(found) > 1:
            raise DataError(f"Case {self.name}: it has both {found[0].name} and {found[1].name}; keep one.")
        return found[0] if found else None

    def volume(self, image: str) -> Volume:
        with self.named_in_errors():
            path = self.path(image)
            if path is None:
                raise DataError(f"it has no {image} image ({', '.join(SUFFIXES)}).")
            return read_volume(path)

    def gland(self) -> Volume:
        volume = self.volume("gland")
        if not (volume.array > 0).any():
            raise DataError(f"Case {self.name}: its gland mask is empty.")
        return volume.with_array(volume.array > 0)

    def labels(self, image: str, gland: Volume) -> Volume:
        """The `lesion` or `zones` image on the gland's grid, as integers."""
        volume = self.volume(image)
        volume = volume.with_array(np.ceil(np.nan_to_num(volume.array).clip(0, 255)).astype(np.uint8))
        moved = volume.resampled(gland.grid)
        if volume.array.any() and not moved.array.any():
            raise DataError(f"Case {self.name}: its {image} mask lies outside the grid of its gland mask.")
        return moved

    def maps(self, gland: Volume, parameters: Iterable[str] = UNITS) -> dict[str, Volume]:
        """Those of `parameters` that the patient has, NaN where missing."""
        maps = {name: self.volume(name) for name in parameters if self.path(name)}
        for name, volume in maps.items():
            if not gland.resampled(volume.grid).array.any():
                raise DataError(
                    f"Case {self.name}: its {name} image and its gland mask lie in different places."
                )
        if "ktrans" in maps:
            ktrans = maps["ktrans"].array
            ktrans[(ktrans <= 0) | (np.abs(ktrans - PROSTATEX_FAILED_KTRANS) < 1e-5)] = np.nan
        return maps


def read_cohort(folder: Path) -> list[Patient]:
    """The patients that cases.csv lists in its `case` column or, without that file, every folder."""
    if not folder.is_dir():
        raise DataError(f"{folder} is not a folder.")
    present = [path for path in visible(folder) if path.is_dir()]
    if (folder / CASES_FILE).is_file():
        present = _listed(folder / CASES_FILE, present)
    if not present:
        raise DataError(f"{folder} holds no case: a cohort has one folder a patient, as `prepare` writes it.")
    return [Patient(path) for path in present]


def _listed(table: Path, present: list[Path]) -> list[Path]:
    named = finder(present)
    listed, absent = set(), []
    for row in read_table(table, ["case"]):
        if path := named(row.text("case")):
            listed.add(path)
        else:
            absent.append(str(row.line))
    if absent:
        warn(f"The cohort has no folder for the case on these lines of {CASES_FILE}: {some(absent)}.")
    if unlisted := [path.name for path in present if path not in listed]:
        warn(f"These folders are left out, since {CASES_FILE} does not list them: {some(unlisted)}.")
    return sorted(listed)


def some(names: Sequence[str]) -> str:
    """The first few, for a message."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
