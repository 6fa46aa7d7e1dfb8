"""The pictures of the SeSMiK-GE report."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from ....operators.grade.model import HIGH_GRADE, SIGNIFICANT
from .validation import PPMM, Validated

PATIENTS_A_FIGURE = 10
MAX_MAPPED_PATIENTS = 60


def roc_figure(labels: np.ndarray, scores: Mapping[str, np.ndarray]) -> Figure:
    figure = Figure((8, 4.5), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlabel="1 - specificity", ylabel="Sensitivity")
    plain = [method for method in scores if not method.endswith(PPMM)]
    for method, values in scores.items():
        scored = np.isfinite(values)
        curve = roc_curve(np.broadcast_to(labels, values.shape)[scored], values[scored])[:2]
        colour = f"C{plain.index(method.removesuffix(PPMM))}"
        axes.plot(*curve, "--" if method.endswith(PPMM) else "-", color=colour, label=method, linewidth=1.2)
    axes.plot((0, 1), (0, 1), ":", color="grey")
    figure.legend(loc="outside right center", fontsize="small", frameon=False)
    return figure


def probability_maps(validated: Validated, method: str) -> Iterator[Figure]:
    """A column a patient: detection without and with PPMM, and the grade inside what was detected."""
    samples, scores = validated.samples, validated.scores
    detected = scores[SIGNIFICANT][method + PPMM][0]
    panels = {"Cancer": (scores[SIGNIFICANT][method][0], SIGNIFICANT), "With PPMM": (detected, SIGNIFICANT)}
    if scores.get(HIGH_GRADE):
        high = np.where(detected >= validated.thresholds[0], scores[HIGH_GRADE][method][0], np.nan)
        panels["High grade"] = (high, HIGH_GRADE)
    patients = list(samples.layouts.items())[:MAX_MAPPED_PATIENTS]
    for start in range(0, len(patients), PATIENTS_A_FIGURE):
        figure = Figure((10.5, 1.05 * len(panels) + 0.3), layout="constrained")
        grid = figure.subplots(len(panels), PATIENTS_A_FIGURE, squeeze=False)
        for axes in grid.flat:
            axes.set(xticks=[], yticks=[], frame_on=False)
        for column, (name, layout) in zip(grid.T, patients[start:], strict=False):
            cancer = layout.on_grid(samples.labels[SIGNIFICANT])
            level = ((cancer == 1) + 1e-4 * np.isfinite(cancer)).sum(axis=(1, 2)).argmax()
            column[0].set_title(name, fontsize="x-small", parse_math=False)
            for axes, (values, stage) in zip(column, panels.values(), strict=True):
                axes.imshow(np.where(np.isfinite(cancer[level]), 0.15, np.nan), cmap="Greys", vmin=0, vmax=1)
                axes.imshow(layout.on_grid(values)[level], cmap="RdYlBu_r", vmin=0, vmax=1)
                rows, columns = np.nonzero(layout.on_grid(samples.labels[stage])[level] == 1)
                axes.plot(columns, rows, "k.", markersize=3)
        for axes, title in zip(grid[:, 0], panels, strict=True):
            axes.set_ylabel(title, fontsize="small")
        figure.colorbar(grid[0, 0].images[-1], ax=grid, label="Probability", pad=0.01)
        yield figure
