"""Tables, as people, Windows and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from face3dx.errors import InputError
from face3dx.files import PathLike
from face3dx.scans.limits import MOST_TABLE_BYTES, MOST_TABLE_ROWS, check_limit
from face3dx.scans.text import read_text

DELIMITERS = ",;\t| "
HEADER_WITHIN = 50  # rows; titles and notes may come first
MOST_COLUMNS = 1000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")

Row = tuple[int, dict[str, str]]  # a line number, and the cells by column name


class NoHeader(InputError):
    """No row names the columns that a table needs."""


def as_key(label: str) -> str:
    """A column or landmark name, whatever its case, spaces and dashes."""
    label = unicodedata.normalize("NFKC", label).replace("\ufeff", "").replace("\u200b", "")
    return re.sub(r"[\s_-]+", "_", label.strip().lower())


def as_column(label: str) -> str:
    """Also without the marks of a comment, and an axis without its unit: "# X (mm)" is "x"."""
    key = as_key(label.lstrip("#/% "))
    axis = re.fullmatch(r"([xyz])_?[(\[]?(?:[mc]?m)[)\]]?", key)
    return axis[1] if axis else key


def read_table(path: PathLike, required: Collection[str]) -> list[Row]:
    if Path(path).suffix.lower() in WORKBOOKS:
        raise InputError("a workbook cannot be read. Save its sheet as CSV.")
    return rows_of(read_text(path, MOST_TABLE_BYTES), required)


def rows_of(text: str, required: Collection[str]) -> list[Row]:
    """The rows below the first one that names the `required` columns. Blank rows are skipped."""
    check_limit(max(text.count("\n"), text.count("\r")), MOST_TABLE_ROWS, "rows")
    for delimiter in DELIMITERS:
        rows, header = split_rows(text, delimiter), []
        with suppress(InputError, csv.Error):  # quotes pair up only with the right delimiter
            first = islice(rows, HEADER_WITHIN)
            headers = ([as_column(cell) for cell in row[:MOST_COLUMNS]] for _, row in first)
            header = next((names for names in headers if set(required) <= set(names)), [])
        if header:
            counts = Counter(filter(None, header))
            if repeated := [name for name, count in counts.items() if count > 1]:
                raise InputError(f"more than one column is named {repeated[0]}")
            while not header[-1]:
                header.pop()
            return [
                (line, _by_column(header, cells, line, required))
                for line, cells in rows
                if any(cells) and not _is_remark(cells, header)
            ]
    raise NoHeader(f"no row names the columns {', '.join(required)}")


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, and its cells."""
    lines = io.StringIO(text.rstrip("\x1a") + "\n\n", newline=None).readlines()
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        # Only an open quote runs on into the blank line that was added.
        if cells and reader.line_num == len(lines):
            raise InputError(f"line {line} opens a quote that is never closed")
        yield line, [cell.strip().strip("\ufeff\u200b\0") for cell in cells]
        line = reader.line_num + 1


def _is_remark(cells: list[str], header: list[str]) -> bool:
    """A comment, or the header again where two tables were joined."""
    if cells[0].startswith("#") and not any(cells[1:]):
        return True
    return all(as_column(cell) == name for cell, name in zip([*cells, ""], header, strict=False))


def _by_column(
    header: list[str], cells: list[str], line: int, required: Collection[str]
) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise InputError(f"line {line} has more cells than the header: quote those with commas")
    cells = cells + [""] * (len(header) - len(cells))
    row = {name: cell for name, cell in zip(header, cells, strict=False) if name}
    if any("\n" in row[name] for name in required):
        raise InputError(f"line {line} has a quoted cell that runs on into the next line")
    return row


def as_number(cell: str, where: str) -> float:
    """A number with a decimal point or a decimal comma."""
    try:
        return float(unicodedata.normalize("NFKC", cell).replace("−", "-").replace(",", "."))
    except ValueError:
        raise InputError(f"{where}: {cell!r} is not a number") from None


def check_decimal_marks(has_points: bool, has_commas: bool) -> None:
    if has_points and has_commas:
        raise InputError(
            "its numbers hold both points and commas, so 1,234 is ambiguous."
            " Save them with one decimal mark, and no thousands separator."
        )
