"""One point a row: XYZ, TXT, CSV and PTS."""

import re
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.geometry import number_rows
from face3dx.scans.formats.columns import COLOR_NAMES, by_content, by_name
from face3dx.scans.formats.options import Options
from face3dx.scans.limits import (
    MOST_POINTS,
    MOST_SCAN_BYTES,
    MOST_TABLE_ROWS,
    check_limit,
    check_promise,
)
from face3dx.scans.scan import Scan
from face3dx.scans.tables import (
    HEADER_WITHIN,
    MOST_COLUMNS,
    NoHeader,
    as_column,
    as_number,
    check_decimal_marks,
    rows_of,
)
from face3dx.scans.text import Numbers, line_at, plain_bytes, read_text

SAMPLE = 2**16  # bytes, which tell a table's layout
COUNT = rb"[ \t\"]*+(\d{1,12})[ \t\",;]*+(?=\n|\Z)"
# Lines that hold no point: a count in PTS, a comment, or words such as a header that comes again.
REMARKS = re.compile(rb"\n(?:" + COUNT + rb"|[ \t]*+(?://|%).*|[^\d\n]*+(?=\n|\Z))")
QUOTED_COMMA = re.compile(rb'("[-+]?\d+),(?=[-+.\dEe]+")')  # a spreadsheet's decimal comma


def read_point_table(path: Path, options: Options) -> Scan:
    if options.color:
        raise InputError("a colour image cannot be laid on a table of points")
    written = plain_bytes(read_text(path, MOST_SCAN_BYTES))
    if b"\0" in written[:4096]:
        raise InputError("not a table of points: it is not text")
    check_limit(written.count(b"\n") - HEADER_WITHIN, MOST_POINTS, "rows")
    text = QUOTED_COMMA.sub(rb"\1.", written)
    start, delimiter = _first_point(text)
    text = text if delimiter == "," else text[:start] + text[start:].replace(b",", b".")
    before, after = (re.sub(rb"(#|//).*", b"", t[start : start + SAMPLE]) for t in (written, text))
    check_decimal_marks(b"." in before, before.count(b".") < after.count(b"."))

    names = _names(text[:start], delimiter)
    try:
        table = _table(text, start, delimiter)
    except InputError as error:
        if not names or text.count(b"\n") > MOST_TABLE_ROWS:
            raise
        return Scan(*_with_words(written, error), unit=options.unit)
    if count := re.search(rb"(?:\A|\n)" + COUNT, text[:start]):
        check_promise(int(count[1]), len(table), "points")
    if names:
        return Scan(*by_name(_named(table, names, line_at(text, start))), unit=options.unit)
    # A sheet may start further right than column A.
    first = min(int(np.argmin(np.isnan(table).all(axis=0))), table.shape[1] - 3)
    return Scan(*by_content(table[:, first:]), unit=options.unit)


def _first_point(text: bytes) -> tuple[int, str]:
    """Where the first row starts, and what parts its cells. It may have a flaw, or a label."""
    start, lines = 0, text[:SAMPLE].split(b"\n")[: HEADER_WITHIN + 1]
    for line, following in zip(lines, [*lines[1:], b""], strict=True):
        numbers, cells = _count_numbers(line)
        check_limit(numbers, MOST_COLUMNS, "numbers in a row")
        if numbers >= 3 and numbers == cells:
            return start, _delimiter(line)
        # Unlike a title with a date in it, a row is as wide as the next.
        if numbers >= 2 and cells >= 3 and _count_numbers(following)[1] == cells:
            return start, _delimiter(line)
        start += len(line) + 1
        # An organised cloud starts with its background, whose cells may be empty.
        if (hole := re.fullmatch(rb"\d*([,;\t])\1+", following)) and _names(line, hole[1].decode()):
            return start, hole[1].decode()
    raise InputError("not a table of points: none of its first rows holds x, y and z")


def _count_numbers(line: bytes) -> tuple[int, int]:
    """And all the cells that are not empty."""
    if line.lstrip().startswith((b"#", b"//", b"%")):
        return 0, 0
    cells = line.partition(b"#")[0].split(_delimiter(line).strip().encode() or None)
    cells = [cell.replace(b",", b".") for cell in cells if cell.strip(b' "')]
    read = (number_rows(cell, 1) for cell in cells)
    return sum(r.end == len(cell) for r, cell in zip(read, cells, strict=True)), len(cells)


def _delimiter(line: bytes) -> str:
    for mark in ";|":
        if mark.encode() in line:
            return mark
    words = line.split()
    if b"," in line and (len(words) < 3 or any(b"," in (w[:1], w[-1:]) for w in words)):
        return ","
    return "\t" if b"\t" in line and b"\t\t" not in line.strip() else " "


def _names(above: bytes, delimiter: str) -> list[str]:
    """Of the columns, from the last line that names x, y and z."""
    for line in reversed(above.decode(errors="replace").splitlines()):
        line = re.sub(r" ?[(\[][mc]?m[)\]]", "", line.lstrip("#/% ").replace('"', ""))
        is_parted = delimiter != " " and delimiter in line
        cells = line.split(delimiter) if is_parted else line.replace(",", " ").split()
        names = [as_column(cell) for cell in cells]
        if {*"xyz"} <= set(names):
            if any(names.count(axis) > 1 for axis in "xyz"):
                raise InputError("more than one column is named x, y or z")
            return names
    return []


def _table(text: bytes, start: int, delimiter: str) -> Array:
    try:
        return Numbers(text, start, delimiter=delimiter).table()
    except InputError:
        body = re.sub(rb"(?i)#?n/a", b"nan", REMARKS.sub(b"\n", text[start:]))
        if delimiter != " ":  # a row's last cells may be empty, as for a point that was not seen
            mark = delimiter.encode()
            body = re.sub(re.escape(mark) + rb"(?=\n|\Z)", mark + b"nan", body)
        return Numbers(text[:start] + body, start, delimiter=delimiter).table()


def _named(table: Array, names: list[str], line: int) -> dict[str, Array]:
    # R writes no name over its row numbers.
    if table.shape[1] == len(names) + 1 and (np.diff(table[:, 0]) == 1).all():
        table = table[:, 1:]
    if not np.isnan(table[:, len(names) :]).all():
        raise InputError(
            f"line {line} has more numbers than the header has names. Use no thousands separator"
            " and, with decimal commas, part the columns by semicolons."
        )
    return dict(zip(names, table.T, strict=False))


def _with_words(text: bytes, error: InputError) -> tuple[Array, Array | None]:
    """Below a header, other columns than ours may hold text. This way is slower."""
    try:
        rows = rows_of(text.decode(), "xyz")
    except NoHeader:
        raise error from None
    if not (rows := [(line, row) for line, row in rows if any(row[axis] for axis in "xyz")]):
        raise error
    wanted = rows[0][1].keys() & {*"xyz", *(name for names in COLOR_NAMES for name in names)}
    return by_name(
        {n: np.array([as_number(row[n], f"line {line}") for line, row in rows]) for n in wanted}
    )
