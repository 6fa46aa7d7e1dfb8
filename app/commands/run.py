"""`run`, with the options and variables by which MONAI Deploy starts an application."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...operators.domain.errors import UsageError
from ..batch.limits import Limits, MemoryLimit, TimeLimit
from .arguments import ChosenSeries, Models, SettingsFile

DEPLOY = "MONAI Deploy"
MOST_PSA_NG_ML = 100_000


class LogLevel(StrEnum):
    DEBUG = "DEBUG"
    INFO = "INFO"
    WARN = "WARN"
    ERROR = "ERROR"
    CRITICAL = "CRITICAL"


def run(
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", envvar="HOLOSCAN_OUTPUT_PATH", file_okay=False, help="Where to write."
        ),
    ],
    source: Annotated[
        Path | None, typer.Argument(metavar="INPUT", exists=True, help="A folder tree or zip of DICOM files.")
    ] = None,
    models: Models = None,
    settings_file: SettingsFile = None,
    nifti: Annotated[bool, typer.Option("--nifti", help="Also writes the maps and masks as NIfTI.")] = False,
    series: ChosenSeries = None,
    gland: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Your own gland mask, as DICOM SEG or NIfTI."),
    ] = None,
    psa: Annotated[float | None, typer.Option(metavar="NG/ML", help="Serum PSA, for PSA density.")] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, help="Studies at once.", show_default="one a core"),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Runs on this Dask cluster, which shares the folders."),
    ] = None,
    time_limit: TimeLimit = Limits.time_s,
    memory_limit: MemoryLimit = Limits.memory_mb,
    input_option: Annotated[
        Path | None,
        typer.Option("--input", "-i", envvar="HOLOSCAN_INPUT_PATH", rich_help_panel=DEPLOY, help="INPUT."),
    ] = None,
    workdir: Annotated[
        Path | None,
        typer.Option(
            "--workdir", "-w", envvar="HOLOSCAN_WORKDIR", rich_help_panel=DEPLOY, help="For temporary files."
        ),
    ] = None,
    log_level: Annotated[
        LogLevel,
        typer.Option(
            "--log-level",
            "-l",
            case_sensitive=False,
            metavar="LEVEL",
            rich_help_panel=DEPLOY,
            help="DEBUG adds Holoscan's log. WARN, ERROR and CRITICAL hide the progress.",
        ),
    ] = LogLevel.INFO,
) -> None:
    """Analyses every study in a folder tree or zip, and writes OUTPUT/<StudyInstanceUID>/ for each."""
    source = source or input_option
    if source is None:
        raise UsageError("Name the input: prostate-cad run INPUT -o OUTPUT.")
    if psa is not None and not 0 <= psa <= MOST_PSA_NG_ML:
        raise UsageError(f"--psa must lie between 0 and {MOST_PSA_NG_ML:,} ng/mL, and is {psa:g}.")
    if workdir:
        _use_for_temporary_files(workdir)
    if log_level is LogLevel.DEBUG:
        os.environ["HOLOSCAN_LOG_LEVEL"] = log_level

    from ...operators.select.choices import parse_choices
    from ..batch.folder import run_folder
    from ..batch.plan import Plan
    from ..settings_file import read_settings

    settings = read_settings(settings_file)
    if nifti:
        settings = settings.model_copy(update={"export": settings.export.model_copy(update={"nifti": True})})
    plan = Plan(
        settings=settings,
        models=models and models.resolve(),
        limits=Limits(time_limit, memory_limit),
        jobs=jobs,
        scheduler=scheduler,
        quiet=log_level not in (LogLevel.DEBUG, LogLevel.INFO),
    )
    chosen = parse_choices(series)
    if not run_folder(source, output, plan, gland_mask=gland, psa_ng_ml=psa, chosen_series=chosen):
        raise typer.Exit(1)


def _use_for_temporary_files(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The working folder cannot be made: {error.strerror}.") from error
    os.environ["TMPDIR"] = str(folder.resolve())
