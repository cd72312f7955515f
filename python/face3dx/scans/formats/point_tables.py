"""One point a row: XYZ, TXT, CSV and PTS. A grid of numbers is a depth frame."""

import re
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.scans.formats.columns import COLOR_NAMES, by_content, by_name, is_counting
from face3dx.scans.formats.depth_images import depth_scan, is_frame
from face3dx.scans.formats.options import Options
from face3dx.scans.limits import MOST_POINTS, check_limit, check_promise
from face3dx.scans.scan import Scan
from face3dx.scans.tables import HEADER_WITHIN, as_column, check_decimal_marks, split_rows
from face3dx.scans.text import Numbers, plain_bytes

SAMPLE = 2**16  # bytes, which tell a table's layout
# Three cells that start as numbers do, so that a row with a flaw is not taken for a title.
POINT_ROW = re.compile(rb'(?i)(?:[\s,;|"]*+(?<![^\s,;|"])[-+]?(?:\.?\d|nan?\b|inf)[^\s,;|"]*+){3}')
COUNT = rb"[ \t\"]*+(\d{1,12})[ \t\",;]*+(?=\n|\Z)"
# Lines that hold no point: a count in PTS, a comment, or words such as a header that comes again.
REMARKS = re.compile(rb"\n(?:" + COUNT + rb"|[ \t]*+(?://|%|#).*|[^\d\n]*+(?=\n|\Z))")
GROUPED = re.compile(rb"(?<![\d.])\d{1,3}(?: \d{3})++(?!\d)")  # thousands, parted by spaces
NO_VALUE = re.compile(rb"#?[Nn]/[Aa]|#[A-Z/0]{3,9}[!?]")  # or a spreadsheet's error
QUOTED_COMMA = re.compile(rb'("[-+]?[\d ]+),(?=[-+.\dEe]+")')  # a spreadsheet's decimal comma


def read_point_table(path: Path, options: Options) -> Scan:
    table, names = read_numbers(path)
    if not names and is_frame(table):
        return depth_scan(path, table, options)
    if options.color:
        raise InputError("a colour image cannot be laid on a table of points")
    if not names:
        return Scan(*by_content(table), unit=options.unit)
    # R writes no name over its row numbers.
    first = int(table.shape[1] == len(names) + 1 and is_counting(table[:, 0]))
    if not np.isnan(table[:, first + len(names) :]).all():
        raise InputError(
            "its rows have more numbers than the header has names. Use no thousands separator"
            " and, with decimal commas, part the columns by semicolons."
        )
    return Scan(*by_name(dict(zip(names, table.T[first:], strict=False))), unit=options.unit)


def read_numbers(path: Path) -> tuple[Array, list[str]]:
    """With the names of the columns, if a header names x, y and z."""
    written = plain_bytes(path.read_bytes())
    check_limit(written.count(b"\n") - HEADER_WITHIN, MOST_POINTS, "rows")
    text = QUOTED_COMMA.sub(rb"\1.", written)
    text = NO_VALUE.sub(b"nan", text) if b"/" in text or b"#" in text else text
    start, mark, names = _layout(text)
    text = text if mark == "," else text[:start] + text[start:].replace(b",", b".")
    before, after = (re.sub(rb"(#|//).*", b"", t[start : start + SAMPLE]) for t in (written, text))
    check_decimal_marks(b"." in before, before.count(b".") < after.count(b"."))
    text = text if mark == " " else text[:start] + _ungrouped(text[start:])
    try:
        table = Numbers(text, start, delimiter=mark).table()
    except InputError:
        tidy = text[:start] + _tidied(text[start:], mark, names)
        table = Numbers(tidy, start, delimiter=mark).table()
    if not len(table):
        raise InputError("holds no points")
    if not names and is_frame(table):  # pandas numbers its columns, and its rows
        top, left = (
            int(is_counting(line) and line[0] < 2) for line in (table[0, 1:], table[1:, 0])
        )
        return table[top:, left:], names
    if count := re.search(rb"(?:\A|\n)" + COUNT, text[:start]):
        check_promise(int(count[1]), len(table), "points")
    return table, names


def _layout(text: bytes) -> tuple[int, str, list[str]]:
    """Where the rows start, what parts their cells, and the names in the header above them."""
    start, layout = 0, None
    for line in text[:SAMPLE].split(b"\n")[: HEADER_WITHIN + 1]:
        header = re.sub(r' ?[(\[][mc]?m[)\]]|"', "", line.decode(errors="replace").lstrip("#/% "))
        mark = next((mark for mark in ";|,\t" if mark in header and "\t\t" not in header), " ")
        names = [as_column(name) for name in header.split(None if mark == " " else mark)]
        # Below a header, a row may have a label, or more flaws.
        if POINT_ROW.match(line) or (
            layout and re.match(rb"(?![#/%])\D*\d\S*?[\s,;|]\D*\d", line[:999])
        ):
            return start, _delimiter(line), layout[2] if layout else []
        start += len(line) + 1
        if {*"xyz"} <= set(names):  # an organised cloud may start with many empty rows
            if any(names.count(axis) > 1 for axis in "xyz"):
                raise InputError("more than one column is named x, y or z")
            layout = start, mark, names
    if not layout:
        raise InputError("not a table of points: none of its first rows starts with x, y and z")
    return layout


def _delimiter(line: bytes) -> str:
    if mark := re.search(rb"[;|]", line):
        return mark[0].decode()
    words = line.split()
    if b"," in line and (len(words) < 3 or any(b"," in (w[:1], w[-1:]) for w in words)):
        return ","
    is_mixed = re.search(rb"\d +[-+.\d]", _ungrouped(line.replace(b",", b".")))
    return "\t" if line.count(b"\t") > 1 and not (is_mixed or b"\t\t" in line.strip()) else " "


def _ungrouped(text: bytes) -> bytes:
    is_grouped = re.search(rb" (?<=\d )\d{3}", text)  # far faster than the whole pattern
    return GROUPED.sub(lambda number: number[0].replace(b" ", b""), text) if is_grouped else text


def _tidied(body: bytes, mark: str, names: list[str]) -> bytes:
    """Without remarks, and without the text in other columns than ours."""
    body = REMARKS.sub(b"\n", body) + b"\n"
    if mark != " ":  # a row's last cells may be empty, as for a point that was not seen
        body = body.replace(f"{mark}\n".encode(), f"{mark}nan\n".encode())
    others = {i for i, name in enumerate(names) if name not in {*"xyz"}.union(*COLOR_NAMES)}
    if not others or not body.replace(b"nan", b"").translate(None, b'0123456789+-.e \t\n",;|'):
        return body
    rows = split_rows(body.decode().replace("\t", mark if mark == " " else "\t"), mark)
    cells = (["0" if i in others else c for i, c in enumerate(row)] for _, row in rows)
    return "\n".join(map(mark.join, cells)).encode()
