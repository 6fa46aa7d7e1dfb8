"""Section 4 of Jin et al.: what each model gains as regions differ and cancer clusters."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ....operators.classify.features import Feature
from ....operators.classify.posterior import Posterior
from ..metrics import auc
from ..page import Section, Table, write_report
from ..progress import progress
from .fields import DECAYS, NON_STATIONARY, PARAMETERS, VARYING, Setting, simulated_slices
from .fitting import choose_structures, fit_posterior
from .moments import SingularError
from .recipes import Recipe, paper_recipes
from .statistics import Statistics, patient_statistics
from .training import smoothed_auc, unsmoothed

FITTING_SLICES, TUNING_SLICES, TEST_SLICES = 24, 10, 10
HETEROGENEITY = {"none": 0.0, "small": 0.5, "large": 1.0}
VARIANCES = (0.8, 0.4, 0.2)
PANELS = (*product(VARIANCES, DECAYS), (VARIANCES[0], VARYING), (VARIANCES[0], NON_STATIONARY))
RECIPES = paper_recipes(tuple(Feature(parameter=name, scale="linear") for name in PARAMETERS), flat=True)


def _fit(recipe: Recipe, statistics: Statistics) -> Posterior:
    recipe = replace(recipe, sizes=recipe.sizes[-1:])
    return fit_posterior(recipe, statistics, choose_structures(recipe, statistics)[0])


def _repeat(setting: Setting, shapes: np.ndarray, rng: np.random.Generator) -> list[float]:
    counts = (FITTING_SLICES, TUNING_SLICES, TEST_SLICES)
    fitting, tuning, test = (simulated_slices(count, setting, shapes, rng) for count in counts)
    *plain, smooth = RECIPES.values()
    areas, part, probability = [], Statistics(), np.empty(0)
    for recipe in plain:
        part = patient_statistics(recipe, fitting)
        probability = unsmoothed(recipe, _fit(recipe, part + patient_statistics(recipe, tuning)), test)
        areas.append(auc(test.cancer, probability))
    left_out = unsmoothed(smooth, _fit(smooth, part), tuning)  # Msmooth smooths Mcoord, which came last.
    best = max(smooth.smoothers, key=lambda smoother: smoothed_auc(smoother, left_out, tuning))
    return [*areas, smoothed_auc(best, probability, test)]


def simulate_setting(setting: Setting, *, shapes: np.ndarray, repeats: int, seed: int) -> np.ndarray:
    """(repeats, models) of AUC over the test slices. A draw in which a class is missing is drawn again."""
    rng, areas = np.random.default_rng([seed, *repr(setting).encode()]), []
    while len(areas) < repeats:
        try:
            found = _repeat(setting, shapes, rng)
        except SingularError:
            continue
        if np.isfinite(found).all():
            areas.append(found)
    return np.array(areas)


def simulate_all(output: Path, shapes: np.ndarray, *, repeats: int, seed: int, jobs: int | None) -> Path:
    settings = [Setting(level, *panel) for panel in PANELS for level in HETEROGENEITY.values()]
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), initializer=_one_thread)
    try:
        done = pool.map(partial(simulate_setting, shapes=shapes, repeats=repeats, seed=seed), settings)
        areas = np.array(list(progress(done, "Simulating", len(settings))))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    areas = areas.reshape(len(PANELS), len(HETEROGENEITY), repeats, len(RECIPES))
    means, errors = areas.mean(axis=2), 1.96 * areas.std(axis=2, ddof=1) / np.sqrt(repeats)
    rows = [
        (
            *PANELS[i],
            list(HETEROGENEITY)[j],
            list(RECIPES)[k],
            mean,
            mean - errors[i, j, k],
            mean + errors[i, j, k],
        )
        for (i, j, k), mean in np.ndenumerate(means)
    ]
    table = Table(
        "simulation", ("variance", "decay", "heterogeneity", "model", "auc", "low", "high"), rows, shown=False
    )
    text = (
        f"Mean AUC with its 95% interval over {repeats} repeats a setting, each with "
        f"{FITTING_SLICES + TUNING_SLICES} training and {TEST_SLICES} test slices. σ² is the variance of the "
        "random field that places the cancer, whose correlation is exp(-φ d): φ = 5 is the strongest."
    )
    return write_report(
        output, "Simulation study", [Section("Figure 2", text, [table], [_figure(means, errors)])]
    )


def _one_thread() -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)


def _figure(means: np.ndarray, errors: np.ndarray) -> Figure:
    figure = Figure(figsize=(9, 9), layout="constrained")
    *panels, spare = figure.subplots(4, 3, sharey=True).flat
    places = np.arange(len(HETEROGENEITY))
    for axes, (variance, decay), mean, error in zip(panels, PANELS, means, errors, strict=True):
        for k, name in enumerate(RECIPES):
            axes.errorbar(places + (k - 1.5) * 0.05, mean[:, k], error[:, k], marker="o", ms=3, label=name)
        axes.set_title(f"σ² = {variance}, φ {decay if isinstance(decay, str) else f'= {decay}'}", size=10)
        axes.set_xticks(places, list(HETEROGENEITY))
        axes.grid(axis="y", alpha=0.3)
    spare.axis("off")
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.supxlabel("Regional heterogeneity")
    figure.supylabel("AUC")
    return figure
