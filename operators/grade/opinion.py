"""The second opinion on each lesion of a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..domain.case import Measured
from ..domain.errors import DataError
from ..domain.result import Lesion, SecondOpinion
from ..domain.volume import Volume
from .finding_features import finding_features
from .metavoxels import Metavoxels, on_grid, plain_grid
from .model import HIGH_GRADE, SIGNIFICANT, GradeModel, as_matrix
from .mrs_dicom import read_dicom_mrs
from .ppmm import with_neighbours
from .spectroscopy import Spectroscopy

MIN_OVERLAP = 0.5  # Of a lesion, or of one metavoxel if that is less.
MAX_SIZE_RATIO = 4.0  # Between a study's metavoxels and the model's, by volume.


def with_second_opinions(case: Measured, model: GradeModel) -> Measured:
    lesions = case.findings.lesions
    spectroscopy = []
    if "mrs" in model.channels:
        try:
            spectroscopy = read_dicom_mrs(case.inputs.spectroscopy)
        except DataError as error:
            case = case.noted(f"{error} The second opinion goes without spectroscopy.")
    images = {"t2w": case.inputs.t2w} | {name: made.volume for name, made in case.maps.items()}
    if model.kind == "findings":
        opinions = [_on_finding(model, lesion, images, spectroscopy) for lesion in lesions]
    else:
        labels = case.lesion_labels
        masks = [labels.with_array(labels.array == number + 1) for number in range(len(lesions))]
        opinions = on_metavoxels(model, masks, case.gland, images, spectroscopy)
    graded = tuple(
        lesion.model_copy(update={"second_opinion": opinion})
        for lesion, opinion in zip(lesions, opinions, strict=True)
    )
    return replace(case, findings=case.findings.model_copy(update={"lesions": graded}))


def _on_finding(
    model: GradeModel, lesion: Lesion, images: Mapping[str, Volume], spectroscopy: Sequence[Spectroscopy]
) -> SecondOpinion | None:
    features = finding_features(images, lesion.center_lps_mm, lesion.zone, spectroscopy)
    matrix = as_matrix(features, model.columns, 1)
    return _summary(model, matrix, model.supported_probability(SIGNIFICANT, matrix), np.ones(1))


def on_metavoxels(
    model: GradeModel,
    lesions: Sequence[Volume],
    gland: Volume,
    images: Mapping[str, Volume],
    spectroscopy: Sequence[Spectroscopy],
) -> list[SecondOpinion | None]:
    """For each mask, from the first spectroscopy grid that covers it, or else from the images alone."""
    size_mm = np.array(model.metavoxel_mm)
    like_the_models = [
        scan
        for scan in spectroscopy
        if 1 / MAX_SIZE_RATIO < scan.grid.voxel_ml * 1000 / size_mm.prod() < MAX_SIZE_RATIO
    ]
    opinions: list[SecondOpinion | None] = [None] * len(lesions)
    for scan in (*like_the_models, None):
        if all(opinions):
            break
        cells = Metavoxels(scan.grid if scan else plain_grid(gland, size_mm), gland)
        if not len(cells):
            continue
        matrix = as_matrix(cells.features(images, scan), model.columns, len(cells))
        alone = on_grid(model.supported_probability(SIGNIFICANT, matrix), cells.voxels, cells.grid.shape)
        significant = with_neighbours(alone, np.array(model.pairs)).ravel()[cells.voxels]
        for index, lesion in enumerate(lesions):
            overlap_ml = cells.overlap_ml(lesion) * np.isfinite(significant)
            if not opinions[index] and overlap_ml.sum() >= MIN_OVERLAP * min(
                lesion.volume_ml, cells.grid.voxel_ml
            ):
                opinions[index] = _summary(model, matrix, significant, overlap_ml)
    return opinions


def _summary(
    model: GradeModel, matrix: np.ndarray, significant: np.ndarray, weights: np.ndarray
) -> SecondOpinion | None:
    """Weighted means over a lesion's samples. The grade is taken from the detected ones alone."""
    used = (weights > 0) & np.isfinite(significant)
    if not used.any():
        return None
    matrix, significant, weights = matrix[used], significant[used], weights[used]
    high = model.supported_probability(HIGH_GRADE, matrix)
    graded = (significant >= model.threshold) & np.isfinite(high)
    overall = float(np.average(significant, weights=weights))
    has_grade = graded.any() and overall >= model.threshold
    present = set().union(*model.channels_of(matrix))
    return SecondOpinion(
        significant=round(overall, 3),
        high_grade=round(float(np.average(high[graded], weights=weights[graded])), 3) if has_grade else None,
        channels=tuple(name for name in model.weights(SIGNIFICANT) if name in present),
    )
