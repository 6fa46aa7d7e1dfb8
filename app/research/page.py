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
        write_table(folder / f"{table.name}.csv", table.columns, table.rows)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / PAGE).write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise DataError(f"{PAGE} cannot be written: {error.strerror}.") from error
    return folder / PAGE


def _png(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return base64.b64encode(picture.getvalue()).decode()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.3f}" if value == value else ""
    return "" if value is None else value
