"""The voxel classifier on one slice, and the research commands."""

from collections.abc import Callable
from pathlib import Path

from .harness import Bench

SLICE_VOXELS = 3436  # As in the slice that the authors' R code classifies and smooths in 3.3 s.


def classify_slices(count: int) -> Callable[[], object]:
    """Msmooth in the paper's 2-D form, on four parameters."""
    import numpy as np

    from prostate_cad.app.research.classifier.fields import Setting, drawn_shapes, simulated_slices
    from prostate_cad.app.research.classifier.fitting import choose_structures, fit_posterior
    from prostate_cad.app.research.classifier.simulation import RECIPES
    from prostate_cad.app.research.classifier.statistics import patient_statistics
    from prostate_cad.app.research.classifier.training import unsmoothed

    rng, recipe, setting, shapes = (
        np.random.default_rng(0),
        RECIPES["Msmooth"],
        Setting(1, 0.8, 5),
        drawn_shapes(),
    )
    statistics = patient_statistics(recipe, simulated_slices(12, setting, shapes, rng))
    posterior = fit_posterior(recipe, statistics, choose_structures(recipe, statistics)[-1])
    nearest = np.abs(np.count_nonzero(shapes, axis=(1, 2)) - SLICE_VOXELS).argmin()
    test = simulated_slices(count, setting, shapes[[nearest]], rng)
    return lambda: recipe.smoothers[2](unsmoothed(recipe, posterior, test), test.voxels)


def linked(folders: list[Path], target: Path) -> Path:
    for number, folder in enumerate(folders):
        (target / f"case{number}").symlink_to(folder)
    return target


def phantom_studies(count: int, target: Path) -> Path:
    from prostate_cad.app.research.phantom import Phantom, write_phantom_study

    for seed in range(count):
        write_phantom_study(target / f"case{seed}", Phantom(dce_phases=0, seed=seed))
    return target


def measure(bench: Bench) -> None:
    for size, count in (("usual", 1), ("tenfold", 10)):
        if size in bench.sizes:
            note = f"{count} of about {SLICE_VOXELS:,} voxels"
            bench.call("classify and smooth slices", size, classify_slices, count, note=note)
            studies, note = phantom_studies(count, bench.scratch()), f"{count} phantom studies"
            bench.command("prepare", size, "prepare", studies, "-o", bench.scratch(), note=note)
            repeats = ("--repeats", 2 * count)
            bench.command(
                "simulate", size, "simulate", *repeats, "-o", bench.scratch(), note=f"{2 * count} repeats"
            )
    patients = sorted(path for path in (bench.data / "cohort").iterdir() if path.is_dir())
    cohorts = {"small": patients[:14], "usual": patients, "tenfold": patients * 10}
    for size in bench.sizes:
        cohort, note = linked(cohorts[size], bench.scratch()), f"{len(cohorts[size]):,} patients"
        for name in ("train", "predict", "evaluate"):
            bench.command(name, size, name, cohort, "-o", bench.scratch(), note=note)
