"""Trains the gland network, and measures it on the patients that were left out.

python -m prostate_cad.app.research.gland train DATA/gland -o model_artifacts/gland
python -m prostate_cad.app.research.gland measure DATA/gland
"""

from pathlib import Path

import numpy as np
import typer

from ....operators.domain.volume_files import read_mask, read_volume
from ...commands.arguments import Models, Output
from ...models import model_folder
from .measure import left_out_dice, split

FULL_VIEW_WEIGHT = 2.0  # Uncropped PROSTATEx volumes are few, and the most like a study from a scanner.
PHANTOM_WEIGHT = 0.3

cli = typer.Typer(help="DATA has a folder a patient, with t2w.nii.gz and gland.nii.gz.", add_completion=False)


@cli.command()
def train(data: Path, output: Output, steps: int = 20_000, checkpoint: Path = Path("build/gland.pt")) -> None:
    """Needs the `train` extra. Every fifth patient is left out."""
    from .export import export_network
    from .fit import fit_network
    from .synthetic import synthetic_cases

    training, _ = split(data)
    cases = [(read_volume(f / "t2w.nii.gz"), read_mask(f / "gland.nii.gz")) for f in training]
    weights = [FULL_VIEW_WEIGHT if f.name.startswith("ProstateX") else 1 for f in training]
    phantoms = synthetic_cases()
    weights = np.array(weights + [PHANTOM_WEIGHT] * len(phantoms))
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    network = fit_network(cases + phantoms, weights, steps=steps, checkpoint=checkpoint)
    export_network(network, output, patients=len(cases), steps=steps)


@cli.command()
def measure(data: Path, model: Models = None) -> None:
    """Dice on the patients that training left out."""
    scores = left_out_dice(data, model_folder("gland", model))
    for name, score in scores.items():
        print(f"{name}: {score:.3f}")
    print(f"Mean {np.mean(list(scores.values())):.3f}, lowest {min(scores.values()):.3f}.")


if __name__ == "__main__":
    cli()
