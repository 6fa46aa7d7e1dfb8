"""`predict`: maps and scores for a cohort. It reads no label."""

from pathlib import Path

import numpy as np

from ....operators.classify.checks import unusual_values
from ....operators.classify.classification import classify, on_gland_grid, scene_for
from ....operators.classify.model import Model
from ....operators.domain.errors import DataError
from ....operators.domain.tables import write_table
from ....operators.domain.volume_files import write_volume
from ..cohort import Patient, read_cohort
from ..folders import make_folder
from ..progress import progress, warn


def predict_cohort(cohort: Path, output: Path, model: Model) -> int:
    """Gives the number of cases. A bad case does not stop the others, and is refused at the end."""
    patients, scores, lesions, coverages, errors = read_cohort(cohort), [], [], [], []
    make_folder(output)
    for patient in progress(patients, "Predicting"):
        try:
            with patient.named_in_errors():
                score, coverage, own = _predict(patient, model, output / patient.name)
        except DataError as error:
            errors.append(str(error))
            continue
        scores.append((patient.name, score))
        coverages.append((patient.name, coverage))
        lesions += [(patient.name, number, value) for number, value in enumerate(own, 1)]
    write_table(output / "scores.csv", ("case", "score"), scores)
    write_table(output / "lesions.csv", ("case", "lesion", "score"), lesions)
    write_table(output / "coverage.csv", ("case", "assessed_fraction"), coverages)
    if errors:
        raise DataError("\n".join(errors))
    return len(patients)


def _predict(patient: Patient, model: Model, folder: Path) -> tuple[float, float, list[float]]:
    gland = patient.gland()
    scene = scene_for(model, gland, patient.maps(gland, model.parameters))
    if not scene.maps:
        raise DataError(f"it has none of the model's parameters in the gland: {', '.join(model.parameters)}.")
    voxels = scene.assessed(model.margin_mm)
    result = classify(model, voxels)
    drawn = on_gland_grid(result, voxels, scene, gland)
    probability = drawn.probability.array
    assessed = np.isfinite(probability)
    if not assessed[gland.array].all():
        # Many readers take a NaN in NIfTI for 0, which would look benign. So the rest gets its marginal.
        everywhere = scene.voxels(scene.gland.array)
        marginal = scene.gland.with_array(model.calibrated(model.smoothed(everywhere)).astype(np.float32))
        rest = gland.array & ~assessed
        probability[rest] = marginal.resampled(gland.grid).array[rest]
    make_folder(folder)
    write_volume(gland.with_array(np.nan_to_num(probability)), folder / "probability.nii.gz")
    write_volume(gland.with_array(assessed), folder / "assessed.nii.gz")
    write_volume(drawn.lesion_labels, folder / "found.nii.gz")
    for warning in unusual_values(model, voxels):
        warn(f"Case {patient.name}: {warning}")
    if not result.scores.size:
        warn(f"Case {patient.name}: no voxel can be assessed, so its score is only the training prevalence.")
        return model.prevalence, 0.0, []
    return float(result.scores[0]), scene.coverage, result.scores[: result.lesions].tolist()
