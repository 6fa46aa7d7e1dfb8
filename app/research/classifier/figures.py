"""Figures 3 to 5 of Jin et al., the trade-off between found and false lesions, and calibration."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..metrics import SPECIFICITY, cut_off
from .examples import Example
from .tally import SPECIFICITIES
from .validation import ALL, COMPLETE, Validation

Validations = Mapping[str, Validation]
THRESHOLDS = np.linspace(0.01, 0.99, 99)
VERDICTS = {
    "True negative": "#d9d9d9",
    "False positive": "#f0c419",
    "False negative": "#2b6cb0",
    "True positive": "#c81e1e",
}


def roc_curves(models: Validations) -> Figure:
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    for axes, cases in zip(figure.subplots(1, 2), (COMPLETE, ALL), strict=True):
        for name, seen in models.items():
            curves = np.ma.masked_invalid(seen.voxels[cases].curves)
            axes.plot(1 - SPECIFICITIES, curves.mean(axis=0), label=name)
        axes.axvline(1 - SPECIFICITY, color="grey", linestyle="--", linewidth=1)
        axes.set(
            title=f"{cases.capitalize()} cases",
            xlabel="1 − specificity",
            ylabel="Sensitivity",
            ylim=(0, 1.01),
        )
        axes.legend(loc="lower right")
    return figure


def slice_maps(models: Validations, examples: Sequence[Example], *, binary: bool) -> Figure:
    """A row a patient, on the slice with most cancer: the truth, and then each model."""
    figure = Figure(figsize=(10, 1.7 * len(examples) + 0.8), layout="constrained")
    rows = figure.subplots(len(examples), len(models) + 1, squeeze=False)
    verdicts = {
        "cmap": ListedColormap(list(VERDICTS.values())),
        "vmin": 0,
        "vmax": 3,
        "interpolation": "nearest",
    }
    for row, example in zip(rows, examples, strict=True):
        mask, cancer = example.voxels.mask, example.lesions > 0
        index = (mask & cancer).sum(axis=(1, 2)).argmax()
        row[0].imshow(np.ma.array(3 * cancer, mask=~mask)[index], **verdicts)
        row[0].set_ylabel(example.name, size=8, parse_math=False)
        for axes, seen in zip(row[1:], models.values(), strict=True):
            probability = seen.maps[example.name]
            if binary:
                positive = probability > cut_off(example.truth, example.of_gland(probability))
                axes.imshow(np.ma.array(2 * cancer + positive, mask=~mask)[index], **verdicts)
            else:
                axes.imshow(np.ma.array(probability, mask=~mask)[index], cmap="inferno")
    for axes in rows.flat:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for axes, name in zip(rows[0], ("Truth", *models), strict=True):
        axes.set_title(name, size=10)
    if binary:
        patches = [Patch(color=colour, label=name) for name, colour in VERDICTS.items()]
        figure.legend(handles=patches, loc="outside lower center", ncols=4, frameon=False)
    return figure


def trade_off(models: Validations) -> Figure:
    figure = Figure(figsize=(6, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, seen in models.items():
        found, false = seen.patients.trade_off(THRESHOLDS)
        axes.plot(false, found, label=name)
    axes.set(xlabel="False lesions a patient", ylabel="Share of lesions found", xlim=(0, 2), ylim=(0, 1.01))
    axes.legend(loc="lower right")
    return figure


def calibration(models: Validations) -> Figure:
    figure = Figure(figsize=(6, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([1e-4, 1], [1e-4, 1], color="grey", linestyle="--", linewidth=1)
    for name, seen in models.items():
        weight, predicted, true = seen.patients.bands[:, seen.patients.bands[2] > 0]
        axes.plot(predicted / weight, true / weight, marker="o", label=name)
    axes.set(
        xlabel="Predicted probability", ylabel="Share of voxels that are cancer", xscale="log", yscale="log"
    )
    axes.legend(loc="lower right")
    return figure
