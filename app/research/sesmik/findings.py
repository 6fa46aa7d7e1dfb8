"""A findings folder: findings.csv, and for each finding a folder of the images around it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ....operators.domain.errors import DataError
from ....operators.domain.result import Zone
from ....operators.domain.tables import NO_VALUE, Row, read_table, write_table
from ....operators.domain.volume_files import read_volume
from ....operators.grade.finding_features import IMAGES, finding_features
from ....operators.grade.model import HIGH_GRADE, SIGNIFICANT, GradeModel, as_matrix, combination
from ....operators.grade.pooling import Features
from ..cohort import Patient
from ..folders import finder
from .mrs_files import read_spectroscopy

FINDINGS_FILE = "findings.csv"
ZONES: dict[str, Zone | None] = {
    **dict.fromkeys(("pz", "peripheral"), "peripheral"),
    **dict.fromkeys(("tz", "cz", "as", "afs", "central", "transition"), "central"),
    **dict.fromkeys(("sv", *NO_VALUE)),
}


def read_findings(folder: Path, also_required: Sequence[str] = ()) -> Iterator[tuple[Row, Features]]:
    """Reads the columns finding, x, y, z and, if there is one, zone."""
    rows = read_table(folder / FINDINGS_FILE, ("finding", "x", "y", "z", *also_required))
    if not rows:
        raise DataError(f"{FINDINGS_FILE} lists no finding.")
    named = finder([path for path in folder.iterdir() if path.is_dir()])
    lines: dict[Path, int] = {}
    for row in rows:
        path = named(row.text("finding"))
        if path is None:
            raise row.error("there is no folder of that finding's name")
        if lines.setdefault(path, row.line) != row.line:
            raise row.error(f"that finding is already on line {lines[path]}")
        yield row, _features(row, Patient(path))


def _features(row: Row, files: Patient) -> Features:
    position = [row.number(axis) for axis in "xyz"]
    if None in position:
        raise row.error("x, y and z must give the position, in LPS millimetres")
    zone = row.text("zone").lower()
    if zone not in ZONES:
        raise row.error("zone must be PZ, TZ, CZ, AS, SV or empty")
    try:
        images = {name: read_volume(path) for name in IMAGES if (path := files.path(name))}
        features = finding_features(images, np.array(position), ZONES[zone], read_spectroscopy(files))
    except DataError as error:
        raise row.error(str(error).removeprefix(f"Case {files.name}: ").rstrip(".")) from error
    if not features:
        raise row.error(
            f"none of the images {', '.join(IMAGES)} shows that position, taken as LPS millimetres"
        )
    return features


def grade_findings(folder: Path, model: GradeModel, scores: Path) -> list[str]:
    """Writes each finding's probabilities, and returns warnings."""
    if model.kind != "findings":
        raise DataError("That model was trained on metavoxels; `grade` needs one trained on findings.")
    rows, features = zip(*read_findings(folder), strict=True)
    matrix = np.vstack([as_matrix(one, model.columns, 1) for one in features])
    significant = model.stages[SIGNIFICANT].probability(matrix)
    table = {"finding": [row.text("finding") for row in rows], SIGNIFICANT: significant.round(4).tolist()}
    if HIGH_GRADE in model.stages:
        high = model.supported_probability(HIGH_GRADE, matrix)
        table[HIGH_GRADE] = np.where(significant >= model.threshold, high, np.nan).round(4).tolist()
    write_table(scores, list(table), zip(*table.values(), strict=True))

    weak: dict[str, list[str]] = {}
    for row, channels in zip(rows, model.channels_of(matrix), strict=True):
        if not model.supports(SIGNIFICANT, channels):
            weak.setdefault(combination(channels) or "none", []).append(str(row.line))
    return [
        f"The model's cross-validation does not support a score from the channels {channels}, "
        f"so `run` would give none for these lines of {FINDINGS_FILE}: {', '.join(lines)}."
        for channels, lines in weak.items()
    ]
