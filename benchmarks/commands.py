"""The commands for one study, from process start, beside lavlab-taps, which outlines the gland alone."""

from functools import cache, partial
from pathlib import Path

from .cost import cost_of
from .harness import Bench, peer_program
from .inputs import REAL_STUDY, UNTUNED, described

REPEATS = 3


def measure(bench: Bench) -> None:
    bench.command("--help", "none", "--help", repeats=REPEATS)
    bench.command("demo", "its own study", "demo", "-o", bench.scratch())
    for size in bench.sizes:
        _on_study(bench, size, bench.study(size), "*t2_tse_tra")
    if bench.untuned:
        for kind in UNTUNED:
            study = bench.study(kind)
            bench.command("run", kind, "run", study, "-o", bench.scratch(), note=described(study))
    if "usual" in bench.sizes:
        t2w = _on_study(bench, REAL_STUDY, bench.real_study, "*t2tsetra*", REPEATS)
        mask = bench.scratch() / "gland.nii.gz"
        taps = cache(lambda: cost_of([peer_program("taps"), "segment", t2w, mask, "--device", "cpu"]))
        for name in ("segment", "run"):
            bench.record(name, REAL_STUDY, taps, peer="lavlab-taps", note="the gland in its T2w")


def _on_study(bench: Bench, size: str, study: Path, t2w_folder: str, repeats: int = 1) -> Path:
    """Returns the T2w as NIfTI."""
    import SimpleITK as sitk

    command = partial(bench.command, note=described(study), repeats=repeats)
    command("inspect", size, "inspect", study)
    command("run", size, "run", study, "-o", bench.scratch())
    t2w = bench.scratch() / "t2w.nii.gz"
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(next(study.glob(t2w_folder)))))
    sitk.WriteImage(image, t2w)
    voxels = " × ".join(map(str, image.GetSize()))
    command("segment", size, "segment", t2w, "-o", t2w.with_name("gland.nii.gz"), note=voxels)
    return t2w
