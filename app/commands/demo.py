"""`demo`: the whole job, with no data needed."""

from pathlib import Path

import typer

from .arguments import Output


def demo(output: Output = Path("demo-output")) -> None:
    """Writes a synthetic DICOM study to OUTPUT/study, and analyses it as `run` would."""
    from ..batch.folder import run_folder
    from ..research.phantom import Phantom, write_phantom_study

    phantom = Phantom()
    lesion = phantom.lesions[0]
    write_phantom_study(output / "study", phantom)
    print(
        f"Wrote a synthetic study to {output / 'study'}: a {phantom.gland_ml:g} mL gland "
        f"with a {lesion.diameter_mm:g} mm lesion in its left peripheral zone."
    )
    if not run_folder(output / "study", output):
        raise typer.Exit(1)
