"""The option that `serve`, `jobs` and `retry` share."""

from pathlib import Path
from typing import Annotated

import typer

StateFolder = Annotated[
    Path,
    typer.Option(
        "--state",
        envvar="PROSTATE_CAD_STATE",
        file_okay=False,
        help="The worker's own folder, for its ledger and temporary images.",
    ),
]
