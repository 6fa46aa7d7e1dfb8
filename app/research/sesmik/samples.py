"""Labelled samples for training and evaluation, from a findings folder or a cohort with spectroscopy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ....operators.domain.errors import DataError
from ....operators.domain.parameters import UNITS
from ....operators.domain.tables import Row, read_table
from ....operators.grade.metavoxels import Metavoxels, on_grid, plain_grid
from ....operators.grade.model import HIGH_GRADE, SIGNIFICANT, Kind, as_matrix
from ....operators.grade.pooling import Features, channel_of
from ....operators.grade.ppmm import UNKNOWN
from ....operators.grade.spectroscopy import Spectroscopy
from ..cohort import CASES_FILE, Patient, read_cohort
from ..progress import progress
from .findings import FINDINGS_FILE, read_findings
from .mrs_files import read_spectroscopy, spectroscopy_files

FIRST_HIGH_GRADE_GROUP = 3
CANCER_SHARE, BENIGN_SHARE = 0.5, 0.1  # Of a metavoxel. One in between is unlabelled.
MIN_PATIENTS = 5  # Of each class.


@dataclass(frozen=True, eq=False)
class Layout:
    """Where one patient's samples lie."""

    rows: np.ndarray
    voxels: np.ndarray
    shape: tuple[int, ...]

    def on_grid(self, values: np.ndarray, empty: float = np.nan) -> np.ndarray:
        return on_grid(values[self.rows], self.voxels, self.shape, empty)


@dataclass(frozen=True, eq=False)
class Samples:
    kind: Kind
    columns: Sequence[str]
    matrix: np.ndarray
    patients: np.ndarray
    labels: Mapping[str, np.ndarray]  # By stage: 1, 0 or UNKNOWN.
    layouts: Mapping[str, Layout] = field(default_factory=dict)  # By patient, for metavoxels.
    metavoxel_mm: Sequence[float] | None = None

    @property
    def channel_names(self) -> np.ndarray:
        """Of each column."""
        return np.array([channel_of(name) for name in self.columns])

    @property
    def channels(self) -> list[str]:
        return np.unique(self.channel_names).tolist()

    def enough_patients(self, stage: str, scores: np.ndarray | None = None) -> bool:
        """Of each class, among all samples or those that have one of `scores` (repeats, samples)."""
        rows = scores is None or np.isfinite(scores).any(axis=0)
        classes = (self.patients[rows & (self.labels[stage] == label)] for label in (0, 1))
        return all(len(set(patients)) >= MIN_PATIENTS for patients in classes)


def read_samples(folder: Path) -> Samples:
    samples = _findings(folder) if (folder / FINDINGS_FILE).is_file() else _metavoxels(folder)
    if not samples.enough_patients(SIGNIFICANT):
        raise DataError(
            f"SeSMiK-GE needs {MIN_PATIENTS} patients with cancer and {MIN_PATIENTS} with benign samples."
        )
    return samples


def _findings(folder: Path) -> Samples:
    rows, features = zip(*read_findings(folder, ("case", SIGNIFICANT)), strict=True)
    for row in rows:
        if not row.text("case"):
            raise row.error("the finding has no case")
    flags = [row.flag(SIGNIFICANT) for row in rows]
    labels = {
        SIGNIFICANT: np.array([UNKNOWN if flag is None else int(flag) for flag in flags]),
        HIGH_GRADE: _high_grade(np.array([_grade_group(row, "grade_group") for row in rows])),
    }
    patients = np.array([row.text("case").casefold() for row in rows])
    return Samples("findings", *_stacked(features, [1] * len(rows)), patients, labels)


def _metavoxels(folder: Path) -> Samples:
    patients = read_cohort(folder)
    example = next((patient for patient in patients if spectroscopy_files(patient)), None)
    if example is None:
        raise DataError(f"{folder} has neither a {FINDINGS_FILE} nor a case with spectroscopy.")
    size_mm = _largest(read_spectroscopy(example)).grid.spacing_mm
    table = read_table(folder / CASES_FILE, ["case"]) if (folder / CASES_FILE).is_file() else []
    grades = {row.text("case").casefold(): _grade_group(row, "isup") for row in table}
    features, cancer, high, layouts, total = [], [], [], {}, 0
    for patient in progress(patients, "Features"):
        with patient.named_in_errors():
            cells, found = _patient_features(patient, size_mm)
            share, groups = _patient_truth(patient, cells, grades.get(patient.name.casefold(), 0))
        features.append(found)
        cancer.append(np.select([share >= CANCER_SHARE, share <= BENIGN_SHARE], [1, 0], UNKNOWN))
        high.append(_high_grade(groups * (cancer[-1] == 1)))
        layouts[patient.name] = Layout(total + np.arange(len(cells)), cells.voxels, cells.grid.shape)
        total += len(cells)
    counts = [len(layout.rows) for layout in layouts.values()]
    labels = {SIGNIFICANT: np.concatenate(cancer), HIGH_GRADE: np.concatenate(high)}
    owners = np.repeat(list(layouts), counts)
    return Samples(
        "metavoxels", *_stacked(features, counts), owners, labels, layouts, size_mm.round(3).tolist()
    )


def _largest(scans: Sequence[Spectroscopy]) -> Spectroscopy:
    return max(scans, key=lambda scan: np.prod(scan.grid.shape))


def _patient_features(patient: Patient, size_mm: np.ndarray) -> tuple[Metavoxels, Features]:
    gland, scans = patient.gland(), read_spectroscopy(patient)
    scan = _largest(scans) if scans else None
    cells = Metavoxels(scan.grid if scan else plain_grid(gland, size_mm), gland)
    if not len(cells):
        raise DataError("no voxel of its spectroscopy lies in its gland mask.")
    images = patient.maps(gland, ("t2w", *UNITS))
    return cells, cells.features(images, scan)


def _patient_truth(patient: Patient, cells: Metavoxels, grade_group: int) -> tuple[np.ndarray, np.ndarray]:
    """Each metavoxel's share of cancer, and its grade group: the commonest in the `grade` image, if any."""
    lesion = patient.labels("lesion", cells.gland)
    share = cells.means(lesion.with_array(lesion.array > 0))
    if not patient.path("grade"):
        return share, np.full(len(cells), grade_group)
    grade = patient.labels("grade", cells.gland)
    shares = np.array([cells.means(grade.with_array(grade.array == group)) for group in range(1, 6)])
    return share, (shares.argmax(axis=0) + 1) * shares.any(axis=0)


def _grade_group(row: Row, column: str) -> int:
    """0 where there is none."""
    group = row.number(column) or 0
    if group not in range(6):
        raise row.error(f"{column} must be a grade group from 1 to 5, or 0 or empty for none")
    return int(group)


def _high_grade(groups: np.ndarray) -> np.ndarray:
    return np.where(groups > 0, groups >= FIRST_HIGH_GRADE_GROUP, UNKNOWN)


def _stacked(features: Sequence[Features], counts: Sequence[int]) -> tuple[list[str], np.ndarray]:
    """The columns that most samples of their channel have, so that a rare map does not void its channel."""
    known: dict[str, int] = {}
    for part in features:
        for name, values in part.items():
            known[name] = known.get(name, 0) + int(np.isfinite(values).sum())
    most = {channel_of(name): count for name, count in sorted(known.items(), key=lambda item: item[1])}
    columns = [name for name, count in known.items() if 2 * count > most[channel_of(name)]]
    if not columns:
        raise DataError("No sample has an image or a spectrum that gives features.")
    return columns, np.vstack([as_matrix(part, columns, n) for part, n in zip(features, counts, strict=True)])
