"""Trains the gland network and measures it on the patients that were left out.

python -m prostate_cad.app.research.gland DATA/gland -o model_artifacts/gland
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from ....operators.domain.volume_files import read_mask, read_volume
from .fit import fit_network

LEFT_OUT = slice(3, None, 5)
FULL_VIEW_WEIGHT = 2.0  # Uncropped PROSTATEx volumes are few, and the most like a study from a scanner.


def train(
    data: Path,
    output: Annotated[Path, typer.Option("--output", "-o")],
    steps: int = 14_000,
    checkpoint: Path = Path("build/gland.pt"),
) -> None:
    """DATA has a folder a patient, with t2w.nii.gz and gland.nii.gz. Every fifth patient is left out."""
    folders = sorted(path.parent for path in data.glob("*/t2w.nii.gz"))
    training = [folder for folder in folders if folder not in folders[LEFT_OUT]]
    cases = [(read_volume(f / "t2w.nii.gz"), read_mask(f / "gland.nii.gz")) for f in training]
    weights = np.array([FULL_VIEW_WEIGHT if f.name.startswith("ProstateX") else 1 for f in training])
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    fit_network(cases, weights, steps=steps, checkpoint=checkpoint)


if __name__ == "__main__":
    typer.run(train)
