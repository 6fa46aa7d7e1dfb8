"""A study's result, for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from ..operators.domain.result import NOTICE, Result
from ..operators.export.wording import headline, lesion_rows, summary, table_note

COLUMNS = ("#", "Score", "Sector", "Volume", "Diameter", "ADC", "Image")  # These fit 80 characters.


def print_result(result: Result) -> None:
    """Findings go to standard output. Warnings, and the reason for no result, go to standard error."""
    out, errors = (
        Console(stderr=stderr, markup=False, emoji=False, highlight=False) for stderr in (False, True)
    )
    if result.status != "ok":
        errors.print(f"{result.status.capitalize()}: {result.reason}", soft_wrap=True)
        return
    for warning in result.warnings:
        errors.print(f"Warning: {warning}", style="yellow", soft_wrap=True)
    for label, value in summary(result).items():
        out.print(f"{label + ':':14}{value}", soft_wrap=True)
    out.print(headline(result), style="bold", soft_wrap=True)
    if rows := lesion_rows(result):
        columns = [name for name in COLUMNS if name in rows[0]]
        table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
        for row in rows:
            table.add_row(*(row[name] for name in columns))
        out.print(table)
        out.print(table_note(columns), style="dim", soft_wrap=True)
    out.print(NOTICE, style="dim")
