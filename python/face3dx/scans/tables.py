"""Text files and tables, as people, Windows and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection
from itertools import islice

from face3dx.errors import InputError
from face3dx.files import PathLike, checked_file
from face3dx.scans.limits import MOST_TEXT_BYTES

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # rows; titles and notes may come first

Row = tuple[int, dict[str, str]]  # a line number, and the cells by column name


def read_text(path: PathLike, most_bytes: int = MOST_TEXT_BYTES) -> str:
    from charset_normalizer import from_bytes

    content = checked_file(path, most_bytes).read_bytes()
    # Unrestricted, detection garbles "José". Bytes that are valid UTF-8 are so by no accident.
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    text = max(readings, key=lambda reading: reading.multi_byte_usage, default=None)
    if text is None:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252")
    return str(text).lstrip("\ufeff")


def as_key(label: str) -> str:
    """A column or landmark name, whatever its case, spaces and dashes."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", label).strip().lower())


def read_table(path: PathLike, required: Collection[str]) -> list[Row]:
    """The rows below the first one that names the `required` columns. Blank rows are skipped."""
    text = read_text(path)
    for delimiter in DELIMITERS:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        for cells in islice(reader, HEADER_WITHIN):
            header = [as_key(cell) for cell in cells]
            if set(required) <= set(header):
                if repeated := {name for name in header if name and header.count(name) > 1}:
                    raise InputError(f"more than one column is named {min(repeated)}")
                rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
                return [
                    (line, _by_column(header, row, line))
                    for line, row in rows
                    if any(row) and not _is_remark(row, header)
                ]
    raise InputError(f"no row names the columns {', '.join(required)}")


def _is_remark(cells: list[str], header: list[str]) -> bool:
    """A comment, or the header again where two tables were joined."""
    if cells[0].startswith("#") and not any(cells[1:]):
        return True
    return cells[0].lower() == header[0] and [as_key(cell) for cell in cells] == header


def _by_column(header: list[str], cells: list[str], line: int) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise InputError(f"line {line} has more cells than the header: quote those with commas")
    cells = cells + [""] * (len(header) - len(cells))
    return {name: cell for name, cell in zip(header, cells, strict=False) if name}


def as_number(cell: str, line: int) -> float:
    """A number with a decimal point or a decimal comma."""
    try:
        return float(cell.replace("−", "-").replace(",", "."))
    except ValueError:
        raise InputError(f"line {line}: {cell!r} is not a number") from None
