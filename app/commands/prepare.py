"""`prepare`: a cohort from DICOM studies."""

from pathlib import Path
from typing import Annotated

import typer

from .arguments import Models, Output, SettingsFile


def prepare(
    studies: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Holds one DICOM folder or zip a case.")
    ],
    output: Output,
    masks: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="Holds each lesion mask as CASE.nii.gz or CASE.dcm (SEG), or CASE/lesion, gland and zones.",
        ),
    ] = None,
    benign: Annotated[
        bool, typer.Option("--unmasked-are-benign", help="A case without a lesion mask has no cancer.")
    ] = False,
    model: Models = None,
    settings: SettingsFile = None,
) -> None:
    """Makes a cohort of DICOM studies and their lesion masks, with the stages that `run` uses."""
    from ..analyser import Analyser
    from ..research.preparation import find_sources, prepare_cohort
    from ..settings_file import read_settings

    sources = find_sources(studies, masks, output, benign=benign)
    written = prepare_cohort(sources, output, Analyser(read_settings(settings), model), benign=benign)
    print(f"Cases added to {output}: {written}")
