"""Classifies a study, under the rules that keep unassessed tissue from looking benign."""

import numpy as np

from ..domain.case import Classified, Mapped
from ..domain.errors import DataError
from .checks import NAMES, unusual_values
from .classification import classify, on_gland_grid, scene_for
from .model import Model
from .options import ClassifyOptions
from .voxels import DIFFUSION

FULL_COVERAGE = 0.99


def classify_study(case: Mapped, model: Model, options: ClassifyOptions) -> Classified:
    if options.lesion_threshold is not None:
        model = model.model_copy(update={"threshold": options.lesion_threshold})
    maps = {name: made.volume for name, made in case.maps.items() if name not in options.ignore}
    scene = scene_for(model, case.gland, maps)
    data = "Diffusion data" if set(DIFFUSION) & set(model.parameters) else "The model's parameters"
    covered = f"{data} cover {np.floor(100 * scene.coverage):.0f}% of the gland"
    if scene.coverage < options.min_coverage:
        raise DataError(f"{covered}, and at least {options.min_coverage:.0%} is needed.")

    voxels = scene.assessed(model.margin_mm)
    result = classify(model, voxels)
    drawn = on_gland_grid(result, voxels, scene, case.gland)
    warnings = list(unusual_values(model, voxels))
    warnings += [
        f"The study gives no {NAMES[name]} in the gland, so the classifier is less accurate."
        for name in DIFFUSION
        if name in model.parameters and name not in scene.maps
    ]
    if scene.coverage < FULL_COVERAGE:
        warnings.append(f"{covered}: the rest was not assessed, and may hold cancer.")
    return Classified(
        **vars(case.noted(*warnings, assessed_fraction=round(scene.coverage, 3))),
        probability=drawn.probability,
        zones=drawn.zones,
        lesion_labels=drawn.lesion_labels,
        lesion_scores=tuple(result.scores[: result.lesions].tolist()),
        score=float(result.scores[0]),
        parameters=tuple(scene.maps),
    )
