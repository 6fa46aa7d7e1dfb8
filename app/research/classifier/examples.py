"""Labelled patients as lists of voxels. They wait on disk, so that memory does not grow with the cohort."""

import pickle
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Self, cast

import numpy as np
from scipy.ndimage import label

from ....operators.classify.splines import Logistic
from ....operators.classify.voxels import Voxels, make_scene
from ....operators.domain.errors import DataError
from ..cohort import Patient
from .anatomy import Masks
from .recipes import MARGIN_MM

FOLDS = 5
WHOLE_COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    voxels: Voxels  # Those assessed, on the slices that hold them.
    lesions: np.ndarray  # On the voxels' grid, where anything was measured: 1, 2, ... for each true lesion.
    zones: np.ndarray  # Of each voxel, 0 where not labelled.
    whole: Masks
    has_cancer: bool
    coverage: float

    @property
    def cancer(self) -> np.ndarray:
        return self.lesions[self.voxels.mask] > 0

    @property
    def in_gland(self) -> np.ndarray:
        return self.voxels.depth_mm > 0

    @property
    def truth(self) -> np.ndarray:
        """Of the voxels that are scored: those assessed within the gland."""
        return self.cancer[self.in_gland]

    def of_gland(self, array: np.ndarray) -> np.ndarray:
        """From the voxels' grid to the voxels that are scored."""
        return array[self.voxels.mask][self.in_gland]

    def within(self, margin_mm: float) -> Self:
        keep = self.voxels.depth_mm > -margin_mm
        return self if keep.all() else replace(self, voxels=self.voxels.subset(keep), zones=self.zones[keep])


def read_example(patient: Patient, parameters: Sequence[str], zone: Logistic) -> Example:
    gland = patient.gland()
    maps = patient.maps(gland, parameters)
    with patient.named_in_errors():
        scene = make_scene(gland, {name: maps.get(name) for name in parameters}, zone)
    grid, drawn = scene.gland.grid, patient.labels("lesion", gland)
    lesions = cast(tuple[np.ndarray, int], label(drawn.resampled(grid).array, np.ones((3, 3, 3))))[0]
    given = np.zeros(grid.shape, np.uint8)
    if patient.path("zones"):
        given = patient.labels("zones", gland).resampled(grid).array
    if given.max() > 2:
        raise DataError(f"Case {patient.name}: its zones must be labelled 1 (peripheral) and 2 (central).")

    spread = np.zeros(grid.shape, bool)
    spread[:, ::2, ::2] = scene.gland.array[:, ::2, ::2]
    location = {name: array[spread].astype(np.float32) for name, array in scene.location.items()}
    voxels = scene.assessed(MARGIN_MM)
    used = np.flatnonzero(voxels.mask.any(axis=(1, 2)))
    kept = slice(used[0], used[-1] + 1) if used.size else slice(0, 1)
    return Example(
        name=patient.name,
        voxels=voxels.slices(kept),
        lesions=(lesions * scene.measured)[kept].astype(np.uint16),
        zones=given[voxels.mask],
        whole=Masks(location, lesions[spread] > 0, given[spread]),
        has_cancer=bool(drawn.array.any()),
        coverage=scene.coverage,
    )


@dataclass(frozen=True)
class Entry:
    name: str
    fold: int
    has_cancer: bool
    assessed: bool
    scorable: bool  # The gland's assessed voxels are of both classes.
    offset: int


class Examples:
    """Patients are dealt to folds in turn, those with cancer and those without apart."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.entries: list[Entry] = []
        self._file = TemporaryFile()  # noqa: SIM115  It has no name, and only this process reads its pickles.
        dealt = [0, 0]
        for example in examples:
            cancer = example.truth
            scorable = bool(cancer.any() and not cancer.all())
            fold, dealt[scorable] = dealt[scorable] % FOLDS, dealt[scorable] + 1
            entry = Entry(
                example.name, fold, example.has_cancer, bool(cancer.size), scorable, self._file.tell()
            )
            self.entries.append(entry)
            pickle.dump(example, self._file, protocol=pickle.HIGHEST_PROTOCOL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def load(self, entry: Entry) -> Example:
        self._file.seek(entry.offset)
        return pickle.load(self._file)

    def assessed(self, folds: Container[int] = range(FOLDS), *, scorable: bool = False) -> Iterator[Example]:
        """The patients of these folds that have voxels to classify or, with `scorable`, an AUC."""
        wanted = (e for e in self.entries if e.fold in folds and (e.scorable if scorable else e.assessed))
        return map(self.load, wanted)
