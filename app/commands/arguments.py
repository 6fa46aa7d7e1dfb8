"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Output = Annotated[Path, typer.Option("--output", "-o", help="Where to write.", show_default=False)]
Models = Annotated[
    Path | None,
    typer.Option(
        "--model",
        "-m",
        envvar="HOLOSCAN_MODEL_PATH",
        exists=True,
        file_okay=False,
        help="A folder that `train` wrote. Shipped models stand in for those that it lacks.",
    ),
]
SettingsFile = Annotated[
    Path | None,
    typer.Option(
        "--settings",
        envvar="PROSTATE_CAD_SETTINGS",
        exists=True,
        dir_okay=False,
        help="A YAML file of settings.",
    ),
]
ChosenSeries = Annotated[
    list[str] | None,
    typer.Option("--series", metavar="ROLE=SERIES", help="Gives a role to a series, by its number or UID."),
]
