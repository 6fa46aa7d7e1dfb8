"""`segment`: the gland alone."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ...operators.domain.errors import UsageError
from .arguments import Models, Output


def segment(
    t2w: Annotated[
        Path,
        typer.Argument(exists=True, dir_okay=False, help="A NIfTI, MetaImage or NRRD T2-weighted volume."),
    ],
    output: Output,
    model: Models = None,
) -> None:
    """Outlines the gland, and writes its mask on the volume's grid."""
    from ...operators.domain.volume_files import SUFFIXES, read_volume, write_volume
    from ...operators.gland.outline import outline_gland
    from ...operators.gland.plausibility import check_outline
    from ..models import model_folder

    if not output.name.endswith(SUFFIXES):
        raise UsageError(f"The mask's name must end in one of {', '.join(SUFFIXES)}.")
    if output.exists() and output.samefile(t2w):
        raise UsageError("The mask would overwrite the image: choose another name.")
    outline = outline_gland(read_volume(t2w), model_folder("gland", model))
    for warning in check_outline(outline):
        print(f"Warning: {warning}", file=sys.stderr)
    write_volume(outline.gland, output)
    print(f"Gland: {outline.gland.volume_ml:.1f} mL. For research use only.")
