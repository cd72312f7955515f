"""Geomview's OFF, also as MeshLab writes it."""

import re
from pathlib import Path

import numpy as np

from face3dx.errors import InputError
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import Surface, fans, scan_of
from face3dx.scans.limits import MOST_POINTS, check_limit, check_promise
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers, plain_bytes

HEADER = re.compile(rb"(?:\s|#.*)*+(?:([STCN]*)OFF)?(?:\s|#.*)*+(\d{1,12})\s+(\d{1,12})\b.*")


def read_off(path: Path, options: Options) -> Scan:
    text = plain_bytes(path.read_bytes())
    if not (header := HEADER.match(text)):
        raise InputError("not a text OFF file in three dimensions, which starts with its counts")
    flags, count, faces = header[1] or b"", int(header[2]), int(header[3])
    check_limit(count, MOST_POINTS, "points")
    rows = Numbers(text, header.end())
    check_promise(count + faces, len(rows.lengths), "rows")
    table, lengths = rows.table(stop=count), rows.lengths[count : count + faces]
    starts = table.size + np.cumsum(lengths) - lengths
    sizes = rows.values[starts]
    if len(short := np.flatnonzero(~((sizes >= 0) & (sizes < lengths)))):
        raise InputError(f"line {rows.line_of(count + int(short[0]))} lacks some of its corners")
    corners, polygons = fans(starts + 1, sizes := sizes.astype(int))
    surface = Surface(table[:, :3], rows.values[corners])
    # Geomview's CNOFF has the normal before the colour, and MeshLab's NCOFF after it.
    first = 6 if b"CN" in flags else 3
    if b"C" in flags and table.shape[1] >= first + 3:
        surface.colors = table[:, first : first + 3]
    elif (lengths - sizes > 3).all():
        surface.colors = rows.values[np.add.outer(starts + sizes, [1, 2, 3])]
        surface.color_corners = polygons[:, None].repeat(3, axis=1)
    return scan_of([surface], options)
