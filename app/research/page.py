"""A research report as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from matplotlib.figure import Figure

from ...operators.domain.errors import DataError
from ...operators.domain.tables import write_table
from ...operators.domain.version import VERSION
from .folders import make_folder
from .metrics import Estimate

PAGE = "report.html"


@dataclass(frozen=True)
class Table:
    """Shown on the page, and written beside it as `<name>.csv`."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    shown: bool = True  # If not, the page only links to the file.


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    tables: Sequence[Table] = ()
    figures: Sequence[Figure] = ()


def write_report(folder: Path, title: str, sections: Sequence[Section]) -> Path:
    """Writes the page and each table's CSV file, and gives the page's path. All text is escaped."""
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    templates.filters |= {"png": _png, "cell": _cell}
    page = templates.get_template("page.html").render(title=title, sections=sections, version=VERSION)
    for table in (table for section in sections for table in section.tables):
        write_table(folder / f"{table.name}.csv", *_as_numbers(table))
    try:
        (make_folder(folder) / PAGE).write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise DataError(f"{PAGE} cannot be written: {error.strerror}.") from error
    return folder / PAGE


def _as_numbers(table: Table) -> tuple[list[str], list[list[object]]]:
    """A column of estimates becomes three: the value, and the ends of its interval."""
    wide = [any(isinstance(row[i], Estimate) for row in table.rows) for i in range(len(table.columns))]
    ends = [("", "_low", "_high") if own else ("",) for own in wide]

    def cells(value: object, count: int) -> Sequence[object]:
        return (value.value, *value.interval) if isinstance(value, Estimate) else (value, None, None)[:count]

    columns = [name + end for name, own in zip(table.columns, ends, strict=True) for end in own]
    return columns, [
        [x for value, own in zip(row, ends, strict=True) for x in cells(value, len(own))]
        for row in table.rows
    ]


def _png(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return base64.b64encode(picture.getvalue()).decode()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.3f}" if value == value else ""
    return "" if value is None else value
