"""One point a row: XYZ, TXT, CSV, PTS and NumPy's files."""

import re
from pathlib import Path

import numpy as np

from face3dx.arrays import Array, as_numbers
from face3dx.errors import InputError
from face3dx.geometry import number_rows
from face3dx.scans.formats.columns import COLOR_NAMES, by_content, by_name
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.range_images import depth_scan
from face3dx.scans.limits import MOST_POINTS, MOST_SCAN_BYTES, check_limit, check_promise
from face3dx.scans.scan import Scan
from face3dx.scans.tables import (
    HEADER_WITHIN,
    NoHeader,
    as_column,
    as_number,
    check_decimal_marks,
    rows_of,
)
from face3dx.scans.text import Numbers, line_at, plain_bytes, read_text

MOST_COLUMNS = 16  # of an array; one with more is an image
COUNT = rb"[ \t\"]*+(\d{1,12})[ \t\",;]*+(?=\n|\Z)"
# Lines that hold no point: a count in PTS, a comment, or words such as a header that comes again.
REMARKS = re.compile(rb"\n(?:" + COUNT + rb"|[ \t]*+(?://|%).*|[^\d\n]*+(?=\n|\Z))")


def read_point_table(path: Path, options: Options) -> Scan:
    if options.color:
        raise InputError("a colour image cannot be laid on a table of points")
    text = plain_bytes(read_text(path, MOST_SCAN_BYTES))
    if b"\0" in text[:4096]:
        raise InputError("not a table of points: it is not text")
    check_limit(text.count(b"\n") - HEADER_WITHIN, MOST_POINTS, "rows")
    start, delimiter = _first_point(text)
    if start is None:
        return Scan(*_with_words(text), unit=options.unit)
    names = _names(text[:start], delimiter)
    table = _table(text, start, delimiter)
    if count := re.search(rb"(?:\A|\n)" + COUNT, text[:start]):
        check_promise(int(count[1]), len(table), "points")
    if not names:
        sample = table[:: len(table) // 100 + 1]
        is_blank = np.isnan(sample[:, 0]).all() and not np.isnan(sample).all()  # starts in column B
        return Scan(*by_content(table[:, int(is_blank) :]), unit=options.unit)
    if any(names[table.shape[1] :]) and not {*"xyz"} <= set(names[: table.shape[1]]):
        raise InputError(f"line {line_at(text, start)} has fewer numbers than the header has names")
    if table.shape[1] > len(names):
        # R writes no name over its row numbers.
        if table.shape[1] > len(names) + 1 or (np.diff(table[:, 0]) != 1).any():
            raise InputError(
                f"line {line_at(text, start)} has more numbers than the header has names."
                " With decimal commas, part the columns by semicolons."
            )
        table = table[:, 1:]
    return Scan(*by_name(dict(zip(names, table.T, strict=False))), unit=options.unit)


def _first_point(text: bytes) -> tuple[int | None, str]:
    """Where the first line of three or more numbers starts, and what parts them."""
    start = 0
    for line in text[: 2**16].split(b"\n")[:HEADER_WITHIN]:
        delimiter = _delimiter(line)
        numbers, _, end = number_rows(_with_points(line, delimiter), 1000, delimiter[-1])
        if len(numbers) >= 3 and not line.lstrip().startswith(b"#"):
            return (start if end == len(line) else None), delimiter
        start += len(line) + 1
    return None, " "


def _delimiter(line: bytes) -> str:
    if re.search(rb'"[-+]?\d+,\d', line) and re.search(rb'",|,"', line):
        return '",;'  # a spreadsheet quotes its decimal commas
    for mark in ";|":
        if mark.encode() in line:
            return mark
    words = line.split()
    if b"," in line and (len(words) < 3 or any(w[:1] == b"," or w[-1:] == b"," for w in words)):
        return ","
    return "\t" if b"\t" in line and b"\t\t" not in line.strip() else " "


def _with_points(text: bytes, delimiter: str) -> bytes:
    """The same text with decimal points, and as long as it was."""
    if delimiter == '",;':
        text = re.sub(rb'"[^"\n]*"', lambda cell: cell[0].replace(b",", b"."), text)
        return text.replace(b",", b";")
    return text if delimiter == "," else text.replace(b",", b".")


def _names(above: bytes, delimiter: str) -> list[str]:
    """Of the columns, from the last line that names x, y and z."""
    for line in reversed(above.decode(errors="replace").splitlines()):
        line = re.sub(r" ?[(\[][mc]?m[)\]]", "", line.lstrip("#/% ").replace('"', ""))
        mark = delimiter.strip('"; ') or delimiter.strip(" ")
        cells = line.split(mark) if mark and mark in line else line.replace(",", " ").split()
        names = [as_column(cell) for cell in cells]
        if {*"xyz"} <= set(names):
            if any(names.count(axis) > 1 for axis in "xyz"):
                raise InputError("more than one column is named x, y or z")
            return names
    return []


def _table(text: bytes, start: int, delimiter: str) -> Array:
    mark, plain = delimiter[-1], _with_points(text, delimiter)
    if delimiter != "," and b"," in text:
        sample = re.sub(rb"(#|//).*", b"", text[start : start + 2**20])
        check_decimal_marks(
            b"." in sample, sample.count(b".") < _with_points(sample, delimiter).count(b".")
        )
    try:
        return Numbers(plain, start, delimiter=mark).table()
    except InputError:
        plain = plain[:start] + REMARKS.sub(b"\n", plain[start:])
        if mark != " ":  # a row's last cells may be empty, as those of a point that was not seen
            ends_empty = re.compile(re.escape(mark.encode()) + rb"(?=\n|\Z)")
            plain = plain[:start] + ends_empty.sub(mark.encode() + b"nan", plain[start:])
        return Numbers(plain, start, delimiter=mark).table()


def _with_words(text: bytes) -> tuple[Array, Array | None]:
    """A table that also has columns of text needs a header."""
    try:
        rows = rows_of(text.decode(), "xyz")
    except NoHeader:
        raise InputError(
            "not a table of points: no row holds three or more numbers alone"
        ) from None
    if not rows:
        raise InputError("holds no points")
    wanted = rows[0][1].keys() & {*"xyz", *(name for names in COLOR_NAMES for name in names)}
    return by_name(
        {n: np.array([as_number(row[n] or "nan", line) for line, row in rows]) for n in wanted}
    )


def read_array(path: Path, options: Options) -> Scan:
    """Rows or columns of points, an organised cloud, records with x, y and z, or a depth frame."""
    with path.open("rb") as file:
        if not file.read(6) == b"\x93NUMPY":
            raise InputError("not a NumPy file")
    try:
        array = np.load(path, mmap_mode="r")  # allocates nothing, and takes no pickle
    except ValueError as error:
        cause = (
            "is cut short of the array that its header promises"
            if "mmap length" in str(error)
            else None
        )
        raise InputError(cause or f"holds no array of numbers ({error})") from None
    if (array.ndim == 2 and min(array.shape) > MOST_COLUMNS) or array.shape[2:] == (1,):
        return depth_scan(path, array, options)
    if array.dtype.names:
        check_limit(array.size, MOST_POINTS, "points")
        points, colors = by_name({name.lower(): array[name] for name in array.dtype.names})
    else:
        if array.ndim > 1 and array.shape[0] <= MOST_COLUMNS < array.shape[-1]:
            array = np.moveaxis(array, 0, -1)
        if array.ndim not in (2, 3) or not 3 <= array.shape[-1] <= MOST_COLUMNS or not array.size:
            raise InputError(f"an array of the shape {array.shape} holds no x, y and z")
        check_limit(array.size // array.shape[-1], MOST_POINTS, "points")
        points, colors = by_content(as_numbers(array, "it", None).reshape(-1, array.shape[-1]))
    if options.color:
        points, colors = (
            points.reshape(
                *array.shape[: 1 if array.ndim == 2 and not array.dtype.names else 2], 3
            ),
            options.image(),
        )
    return Scan(points, colors, unit=options.unit)
