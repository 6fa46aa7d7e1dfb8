"""SeSMiK-GE: the estimator, the second opinion on a study with spectroscopy, and the commands on findings."""

from collections.abc import Callable
from pathlib import Path

from .harness import Bench

PAPERS_SAMPLES = 2325
SAMPLES = {"small": 230, "usual": 10_000, "tenfold": 100_000}
COLUMNS = {"t2w": 19, "diffusion": 4, "mrs": 57}


def fit(count: int, landmarks: int | None) -> Callable[[], object]:
    import numpy as np

    from prostate_cad.app.research.sesmik.estimator import SeSMiKGE

    random = np.random.default_rng(0)
    channels = [name for name, columns in COLUMNS.items() for _ in range(columns)]
    labels = random.integers(0, 2, count)
    samples = random.normal(size=(count, len(channels))) + 0.3 * labels[:, None]
    labels[::3] = -1
    return lambda: SeSMiKGE(channels, n_landmarks=landmarks).fit(samples, labels, np.arange(count) % 29)


def metavoxel_features(folder: Path) -> Callable[[], object]:
    from pydicom import dcmread

    from prostate_cad.app.research.phantom.scans import scans
    from prostate_cad.app.research.sesmik.simulation import SimulatedPatient
    from prostate_cad.operators.grade.metavoxels import Metavoxels
    from prostate_cad.operators.grade.mrs_dicom import read_dicom_mrs

    patient = SimulatedPatient.drawn(0)
    patient.write_study(folder)
    volumes = (scan.stacks[-1][0] for scan in scans(patient.phantom))
    images, gland = dict(zip(("t2w", "highb", "adc"), volumes, strict=True)), patient.truth()[0]

    def features() -> object:
        (scan,) = read_dicom_mrs([dcmread(folder / "mrs.dcm")])
        return Metavoxels(scan.grid, gland).features(images, scan)

    return features


def measure(bench: Bench) -> None:
    for size in bench.sizes:
        bench.call("SeSMiK-GE fit", size, fit, SAMPLES[size], 1000, note=f"{SAMPLES[size]:,} samples")
    if "usual" in bench.sizes:
        note = f"{PAPERS_SAMPLES:,} samples"
        bench.call("SeSMiK-GE fit, transductive", "usual", fit, PAPERS_SAMPLES, None, note=note)
        bench.call("Metavoxel features", "usual", metavoxel_features, bench.scratch(), note="one MRS grid")
        findings, note = bench.data / "findings", "229 findings"
        bench.command("grade", "usual", "grade", findings, "-o", bench.scratch() / "scores.csv", note=note)
        bench.command("train on findings", "usual", "train", findings, "-o", bench.scratch(), note=note)
