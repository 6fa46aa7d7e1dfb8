"""A study's headers, grouped into series. No pixel is decoded until a series is chosen."""

from __future__ import annotations

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from .key import digest

if TYPE_CHECKING:
    import numpy as np
    from pydicom import Dataset

SAFE_NAME = re.compile(r"[0-9A-Za-z][0-9A-Za-z.-]{0,99}(?<!\.)")


class Source(Protocol):
    """The stored bytes of a DICOM object. Both methods raise `DataError`, with a phrase that says why."""

    def pixels(self) -> np.ndarray:
        """Stored values (frames, rows, columns)."""
        ...

    def dataset(self, *, whole: bool = False) -> Dataset: ...


class Plane(NamedTuple):
    orientation: tuple[float, ...]  # The six cosines of ImageOrientationPatient.
    spacing_mm: tuple[float, ...]  # Between rows, and between columns.
    shape: tuple[int, int]


class Timing(NamedTuple):
    """All that a header says about when an image was acquired."""

    clock_s: float | None = None  # Since midnight.
    trigger_s: float | None = None
    dynamic_s: float | None = None  # Since the first phase.
    temporal_position: float | None = None
    acquisition_number: float | None = None


class Scaling(NamedTuple):
    """A displayed value is stored × slope + intercept. Divided by `gain`, it compares between images."""

    slope: float = 1.0
    intercept: float = 0.0
    gain: float | None = None
    unit: str = ""


class Frame(NamedTuple):
    """One grey image whose place in the patient is known, whichever way its vendor says these things."""

    plane: Plane
    position_mm: tuple[float, ...]
    thickness_mm: float | None
    slice_spacing_mm: float | None
    image_type: frozenset[str]
    technique: frozenset[str]  # Of SE, GR, EP, IR, 3D, FS (fat suppressed) and SS (single shot).
    sequence_name: str
    tr_ms: float | None
    te_ms: float | None
    flip_deg: float | None
    b_s_mm2: float | None
    direction: tuple[float, ...] | None  # Of the diffusion gradient. A trace image has none.
    timing: Timing
    scaling: Scaling
    quantity: str  # The codes, with spaces between, that say what a parametric map measures.


@dataclass(frozen=True, eq=False, kw_only=True, slots=True)
class Instance:
    """One DICOM object. Text that the header lacks is empty."""

    source: Source
    folder: str = ""
    size_bytes: int = 0
    damaged: bool = False
    uid: str = ""
    number: int | None = None
    sop_class: str = ""
    study_uid: str = ""
    study_description: str = ""  # With the names of the procedure and the protocol.
    patient: str = field(default="", repr=False)
    sex: str = ""
    series_uid: str = ""
    series_number: int | None = None
    description: str = ""
    modality: str = ""
    body_part: str = ""
    frame_of_reference: str = ""
    field_strength_t: float | None = None
    own: bool = False
    frames: tuple[Frame | None, ...] = ()  # None is in colour, or lacks its pixels or its place.


@dataclass(frozen=True, eq=False)
class Series:
    instances: tuple[Instance, ...]  # Without duplicates. The first is undamaged, if any is.

    @property
    def first(self) -> Instance:
        return self.instances[0]

    @property
    def uid(self) -> str:
        return self.first.series_uid


@dataclass(frozen=True, eq=False)
class Study:
    uid: str
    series: tuple[Series, ...] = ()  # By series number.
    warnings: tuple[str, ...] = ()


class Listing(NamedTuple):
    """Some files of one folder or zip."""

    container: Path
    packed_names: bytes  # Compressed, since an archive has millions.

    @classmethod
    def of(cls, container: Path, names: Iterable[str]) -> Listing:
        return cls(container, zlib.compress(os.fsencode("\0".join(names))))

    @property
    def names(self) -> list[str]:
        return os.fsdecode(zlib.decompress(self.packed_names)).split("\0")


@dataclass(frozen=True)
class StudyFiles:
    """Where one study of one patient lies. It can be pickled, so it can be handed to another process."""

    uid: str  # The StudyInstanceUID, changed if it is not safe or not unique as a folder's name.
    listings: tuple[Listing, ...] = field(default=(), repr=False)
    fingerprint: str = ""  # Changes when a file is added, removed or rewritten.
    fault: str | None = None  # Why it cannot be loaded.
    warnings: tuple[str, ...] = ()
    instances: tuple[Instance, ...] = field(default=(), repr=False, compare=False)  # If already read.

    @classmethod
    def of_paths(cls, study_uid: str, paths: Iterable[Path]) -> StudyFiles:
        """For files that are known to be one study. None is opened."""
        by_folder = defaultdict(list)
        for path in paths:
            by_folder[path.parent].append(path.name)
        return cls(folder_name(study_uid), tuple(Listing.of(*entry) for entry in by_folder.items()))


def folder_name(study_uid: str) -> str:
    """The UID itself, unless it could name another place than a folder of its own."""
    return study_uid if SAFE_NAME.fullmatch(study_uid) else f"study_{digest(study_uid)[:32]}"
