"""CSV tables: read as people and spreadsheets save them, and written so that text stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import DataError

MAX_BYTES = 64 * 1024 * 1024
MAX_LINES_ABOVE_HEADER = 50
SEPARATORS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
FLAGS = {"1": True, "true": True, "yes": True, "y": True, "0": False, "false": False, "no": False, "n": False}
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Row:
    """Columns are named in lower case, with underscores. An error gives the line, and quotes no text cell."""

    file_name: str
    line: int
    cells: Mapping[str, str]
    separator: str = ","

    def text(self, column: str) -> str:
        """Empty if the cell is, or if the table has no such column."""
        cell = self.cells.get(column, "")
        if "\ufffd" in cell:
            raise self.error(f"{column} is not UTF-8 text; save the file as 'CSV UTF-8'")
        return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell

    def number(self, column: str) -> float | None:
        """With a decimal point or comma. None where there is no value."""
        cell = self.text(column).replace("\u2212", "-")
        if cell.lower() in NO_VALUE:
            return None
        if self.separator == "," and THOUSANDS.fullmatch(cell):
            raise self.error(f"{column} is {cell}, which can be read two ways; write it with a decimal point")
        if not NUMBER.fullmatch(cell) or not math.isfinite(value := float(cell.replace(",", "."))):
            raise self.error(f"{column} must be a plain number, such as 12.5")
        return value

    def flag(self, column: str) -> bool | None:
        """From 1 or 0, true or false, yes or no. None where there is no value."""
        cell = re.sub(r"[.,]0+$", "", self.text(column).lower())
        if cell not in FLAGS and cell not in NO_VALUE:
            raise self.error(f"{column} must be 1 or 0")
        return FLAGS.get(cell)

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.file_name}, line {self.line}: {problem}.")


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows under the first line that names all of `required`, less empty rows and repeated headers."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DataError(f"{path.name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
        raw = path.read_bytes()
        text = raw.decode(json.detect_encoding(raw), errors="replace").replace("\xa0", " ")
        return _rows(path.name, text, *_find_header(path.name, text, required))
    except OSError as error:
        raise DataError(f"{path.name} cannot be read: {error.strerror}.") from error
    except csv.Error as error:
        raise DataError(f"{path.name} is not a sound CSV file: {error}.") from error


def _records(text: str, separator: str) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, [cell.strip() for cell in record]) for record in reader)


def _column_names(cells: Iterable[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells]


def _find_header(file_name: str, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The separator, the line and the columns. The widest header wins: a title may be one of its words."""
    top = "".join(text.splitlines(keepends=True)[: MAX_LINES_ABOVE_HEADER + 1])
    found = [
        (separator, line, names)
        for separator in SEPARATORS
        for line, cells in _records(top, separator)
        if set(required) <= set(names := _column_names(cells))
    ]
    if not found:
        raise DataError(f"{file_name} must be a CSV file with a header that names: {', '.join(required)}.")
    return max(found, key=lambda header: sum(map(bool, header[2])))


def _rows(file_name: str, text: str, separator: str, header_line: int, names: list[str]) -> list[Row]:
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise DataError(f"{file_name} has two columns named {twice[0]}.")
    rows = []
    for line, cells in _records(text, separator):
        if line <= header_line or not any(cells) or _column_names(cells) == names:
            continue
        row = Row(file_name, line, dict(zip(names, cells, strict=False)), separator)
        if any(cells[len(names) :]):
            raise row.error(
                "there are more cells than columns; put quotes around a cell that holds a separator"
            )
        if any("\n" in cell and cell.count(separator) >= len(names) - 1 > 0 for cell in cells):
            raise row.error("a quote that is never closed has swallowed the rows after it")
        rows.append(row)
    return rows


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Whole or not at all. None and NaN become empty cells, and text that looks like a formula gets a `'`."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows([_cell(value) for value in row] for row in (columns, *rows))
        partial.replace(path)
    except OSError as error:
        raise DataError(f"{path.name} cannot be written: {error.strerror}.") from error


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value
    if isinstance(value, float):
        return f"{value:.8g}" if math.isfinite(value) else None
    return value
