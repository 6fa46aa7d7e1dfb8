"""`inspect`: the series of each study, the role that each got, and why."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...operators.domain.errors import DataError
from .arguments import ChosenSeries, SettingsFile

if TYPE_CHECKING:
    from rich.table import Table

    from ...operators.domain.study import Series, Study
    from ...operators.select.selection import Selection


def inspect(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A folder tree or a zip of DICOM files.")],
    series: ChosenSeries = None,
    settings: SettingsFile = None,
) -> None:
    """Lists the series of each study, the role that each gets, and why. It reads headers only."""
    from rich.console import Console

    from ...operators.load.find import find_studies
    from ...operators.load.study import load_study
    from ...operators.select.choices import parse_choices
    from ...operators.select.choose import choose
    from ..settings_file import read_settings

    chosen, options = parse_choices(series), read_settings(settings).select
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    usable = False
    for files in find_studies(source):
        console.print(f"Study {files.uid}", style="bold")
        try:
            study = load_study(files)
        except DataError as error:
            console.print(f"Not analysed: {error}\n")
            continue
        selection = choose(study, options, chosen)
        console.print(_table(study, selection))
        for warning in (*study.warnings, *selection.warnings):
            console.print(f"Warning: {warning}")
        console.print(f"Not analysed: {selection.refusal}\n" if selection.refusal else "")
        usable |= selection.refusal is None
    if not usable:
        raise typer.Exit(1)


def _table(study: Study, selection: Selection) -> Table:
    """A run of series with the same role and reason, such as the phases of a DCE, takes one row."""
    from itertools import groupby

    from rich.table import Table

    def verdict(series: Series) -> tuple[str, str]:
        won = {role: choice.reason for role, choice in selection.choices.items() if series in choice.series}
        return ", ".join(won) or "-", "; ".join(won.values()) or selection.passed_over[series]

    table = Table("Series", "Description", "Images", "Role", "Why", box=None, pad_edge=False)
    for (role, why), run in groupby(study.series, verdict):
        members = list(run)
        for row in [members] if role == "dce" else [[series] for series in members]:
            numbers = [one.first.series_number for one in (row[0], row[-1])]
            names = dict.fromkeys(row[0].uid if number is None else str(number) for number in numbers)
            images = sum(len(instance.frames) for one in row for instance in one.instances)
            table.add_row(
                _printable("-".join(names)), _printable(row[0].first.description), str(images), role, why
            )
    return table


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
