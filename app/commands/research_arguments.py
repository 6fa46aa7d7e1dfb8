"""The options that the research commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Method(StrEnum):
    BAYES = "bayes"
    SESMIK = "sesmik"


class Form(StrEnum):
    SLICE = "2d"
    GLAND = "3d"


Cohort = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="A folder with one folder a case.")
]
Atlas = Annotated[
    Path | None,
    typer.Option(
        exists=True, file_okay=False, help="Cases with `gland` and `zones` masks, for the zones' shape."
    ),
]
ChosenMethod = Annotated[
    Method | None,
    typer.Option(case_sensitive=False, help="By default, sesmik if the folder has findings.csv, else bayes."),
]
ChosenForm = Annotated[
    Form, typer.Option(case_sensitive=False, help="Of the paper's models: coordinates by slice, or by gland.")
]
Parameters = Annotated[
    str | None,
    typer.Option(
        help="Such as adc,ktrans,kep,augc90. By default adc, highb and ktrans, if the cohort has them."
    ),
]


def is_sesmik(folder: Path, method: Method | None) -> bool:
    return method is Method.SESMIK if method else (folder / "findings.csv").is_file()
