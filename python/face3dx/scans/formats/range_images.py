"""The range images of databases: FRGC's .abs and Bosphorus's .bnt."""

import re
import struct
from pathlib import Path

import numpy as np

from face3dx.errors import InputError
from face3dx.scans.companions import frgc_image, image_named, referred_to
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.textures import Texture
from face3dx.scans.limits import MOST_POINTS, check_limit, check_promise
from face3dx.scans.scan import Scan, as_colors
from face3dx.scans.text import Numbers, decode, read_unzipped

ABS_HEADER = re.compile(
    r"\s*(\d{1,12})\s+rows\s+(\d{1,12})\s+columns\s+pixels[^\r\n]*", re.IGNORECASE
)
ABS_MISSING = -999999
BNT_HEADER = struct.Struct("<HHdH")


def read_abs(path: Path, options: Options) -> Scan:
    """After three lines, four blocks: the flags, X, Y and Z."""
    text = decode(read_unzipped(path))
    if not (header := ABS_HEADER.match(text)):
        raise InputError("not an FRGC range image, which starts with its rows and columns")
    shape = int(header[1]), int(header[2])
    count = shape[0] * shape[1]
    check_limit(count, MOST_POINTS, "points")
    numbers = Numbers(text.encode(), len(header[0].encode())).values
    check_promise(4 * count, len(numbers), "numbers")
    if len(numbers) > 4 * count or not count:
        raise InputError(f"its {len(numbers):,} numbers do not fit {shape[0]}×{shape[1]} points")
    blocks = numbers.reshape(4, count)
    measured = np.flatnonzero((blocks[0] != 0) & (blocks[3] != ABS_MISSING))
    image = options.image(lambda: frgc_image(path))
    colors = None if image is None else as_colors(image, shape).reshape(-1, 3).take(measured, 0)
    return Scan(blocks[1:].take(measured, axis=1).T, colors, unit=options.unit)


def read_bnt(path: Path, options: Options) -> Scan:
    """After the header, five blocks: X, Y, Z, and u and v in the image."""
    content = path.read_bytes()
    check_promise(BNT_HEADER.size, len(content), "bytes")
    rows, columns, background, length = BNT_HEADER.unpack_from(content)
    name = content[BNT_HEADER.size : BNT_HEADER.size + length]
    start = BNT_HEADER.size + length + 4
    count = int.from_bytes(content[start - 4 : start], "little")
    if count != 5 * rows * columns or not count:
        raise InputError("not a Bosphorus file: its count is not five times its rows and columns")
    check_limit(rows * columns, MOST_POINTS, "points")
    check_promise(start + 8 * count, len(content), "bytes")
    blocks = np.frombuffer(content, "<f8", count, start).reshape(5, -1)
    measured = np.flatnonzero(blocks[2] != background)
    table = blocks.take(measured, axis=1).T
    image = options.image(
        lambda: (
            referred_to(path, name.rstrip(b"\0").decode("latin-1"))
            or image_named(path.parent, [path.stem])
        )
    )
    if image is None or len(table) < 2:
        return Scan(table[:, :3], unit=options.unit)
    # The bottom row comes first, which shows whether v counts from the image's top or its bottom.
    u, v = table[:, 3:].T
    counts_up = np.corrcoef(measured // columns, v)[0, 1] > 0.9
    colors = Texture(image).colors_at(np.column_stack([u, v if counts_up else 1 - v]).clip(0, 1))
    return Scan(table[:, :3], colors, unit=options.unit)
