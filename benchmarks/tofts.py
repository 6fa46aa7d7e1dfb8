"""The standard Tofts fit against dcmri's, on the same signal and input function, and two stages."""

from collections.abc import Callable
from pathlib import Path

from .harness import Bench

VOXELS = {"small": 5_000, "usual": 50_000, "tenfold": 500_000}
PEER_VOXELS = 250
PHASES, INTERVAL_S, BASELINE_PHASES = 45, 3.4, 8
FLIP_DEG, TR_MS, R1_PER_S, RELAXIVITY_PER_MM_S = 14.0, 4.0, 0.625, 4.5
LARGEST_MEDIAN_ERROR = 0.1


def scan(voxels: int) -> tuple:
    """Times, plasma concentration, noisy signal (voxels, phases) and the true Ktrans per minute."""
    import numpy as np

    random = np.random.default_rng(0)
    times_s = np.arange(PHASES) * INTERVAL_S
    since_s = times_s - BASELINE_PHASES * INTERVAL_S
    plasma_mm = np.interp(since_s, [0, 10, 20, 30, 130], [0, 9, 2, 1.8, 1.3])
    ktrans, ve = random.uniform([0.05, 0.15], [0.5, 0.5], (voxels, 2)).T
    kept, tissue_mm = np.exp(-ktrans / ve * INTERVAL_S / 60), np.zeros((PHASES, voxels))
    for i in range(1, PHASES):
        tissue_mm[i] = tissue_mm[i - 1] * kept + ve * (1 - kept) * plasma_mm[i - 1 : i + 1].mean()
    left = np.exp(-(R1_PER_S + RELAXIVITY_PER_MM_S * tissue_mm.T) * TR_MS / 1000)
    signal = 400 * (1 - left) / (1 - np.cos(np.radians(FLIP_DEG)) * left)
    return times_s, plasma_mm, signal + random.normal(size=signal.shape), ktrans


def check(found: object, truth: object) -> None:
    """A fit that is fast and wrong must not count."""
    import numpy as np

    if not np.median(np.abs(np.divide(found, truth) - 1)) < LARGEST_MEDIAN_ERROR:
        raise ValueError("The fit does not recover the true Ktrans.")


def ours(voxels: int) -> Callable[[], object]:
    from prostate_cad.operators.maps.dce.input_function import InputFunction
    from prostate_cad.operators.maps.dce.spoiled import r1_rise_per_s
    from prostate_cad.operators.maps.dce.tofts import fit_tofts

    times_s, plasma_mm, signal, truth = scan(voxels)

    def fit() -> None:
        ratios = signal / signal[:, :BASELINE_PHASES].mean(axis=1, keepdims=True)
        curves_mm = r1_rise_per_s(ratios, R1_PER_S, FLIP_DEG, TR_MS) / RELAXIVITY_PER_MM_S
        check(fit_tofts(curves_mm, times_s, InputFunction(times_s, plasma_mm)).ktrans_per_min, truth)

    return fit


def dcmris(voxels: int) -> Callable[[], object]:
    import dcmri

    times_s, plasma_mm, signal, truth = scan(voxels)
    known = {"FA": FLIP_DEG, "TR": TR_MS / 1000, "R10": R1_PER_S, "r1": RELAXIVITY_PER_MM_S * 1000, "H": 0}

    def fit() -> None:
        tissues = (
            dcmri.Tissue("WV", ca=plasma_mm / 1000, t=times_s, n0=BASELINE_PHASES, **known).train(times_s, s)
            for s in signal
        )
        check([tissue.Ktrans * 60 for tissue in tissues], truth)

    return fit


def stage(study: Path, name: str) -> Callable[[], object]:
    """One stage alone."""
    from dataclasses import replace

    from prostate_cad.app.analyser import Analyser
    from prostate_cad.app.settings import Settings
    from prostate_cad.operators.domain.case import Request
    from prostate_cad.operators.load.find import find_studies
    from prostate_cad.operators.maps.study_maps import make_maps
    from prostate_cad.operators.register.options import RegisterOptions
    from prostate_cad.operators.register.study_registration import register

    settings = Settings(registration=RegisterOptions(enabled=False))
    case = Analyser(settings).prepared(Request(files=find_studies(study)[0]))
    if name == "Registration":
        return lambda: register(case, RegisterOptions())
    inputs = case.inputs if name == "Maps with DCE" else replace(case.inputs, dce=None)
    return lambda: make_maps(inputs, case.gland, settings.maps)


def measure(bench: Bench) -> None:
    for size in bench.sizes:
        voxels = VOXELS[size]
        note = f"{voxels:,} voxels of {PHASES} phases"
        bench.call("Tofts fit", size, ours, voxels, note=note)
        bench.call(
            "Tofts fit", size, dcmris, PEER_VOXELS, note=note, peer="dcmri", scale=voxels / PEER_VOXELS
        )
    if "usual" in bench.sizes:
        for name in ("Maps with DCE", "Maps without DCE", "Registration"):
            bench.call(name, "usual", stage, bench.real_study, name, note="a real study")
