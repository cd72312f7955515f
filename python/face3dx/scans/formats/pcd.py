"""The Point Cloud Library's format, through pypcd4."""

import io
import re
import struct
from pathlib import Path

import numpy as np

from face3dx.errors import InputError
from face3dx.scans.formats.columns import by_name
from face3dx.scans.formats.options import Options
from face3dx.scans.limits import MOST_POINTS, MOST_SCAN_BYTES, check_limit, check_promise
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers, decode, plain_bytes

LONGEST_HEADER, MOST_FIELDS = 2**16, 1000
DATA = re.compile(rb"(?<![^\r\n])DATA[ \t]+(\w+)[ \t]*(\r?\n|\r)")


def read_pcd(path: Path, options: Options) -> Scan:
    from pypcd4.pypcd4 import MetaData, PointCloud

    content = path.read_bytes()
    if is_text := bool(re.search(rb"DATA\s+ascii", content[:LONGEST_HEADER].replace(b"\0", b""))):
        content = plain_bytes(content)
    if not (data := DATA.search(content, 0, LONGEST_HEADER)):
        raise InputError("not a PCD file, or cut short: its header has no DATA line")
    # Older versions are laid out alike, but may leave the counts out.
    lines = [line.strip() for line in decode(content[: data.end()]).splitlines()]
    fields = sum(len(line.split()) - 1 for line in lines if line.startswith("FIELDS"))
    try:
        header = MetaData.parse_header(["COUNT" + " 1" * fields, *lines, "VERSION 0.7"])
        check_limit(sum(header.count), MOST_FIELDS, "fields")
        row = header.build_dtype()
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(
            "its header needs FIELDS, a SIZE and a TYPE for each, WIDTH, POINTS and DATA"
        ) from error
    check_limit(header.points, MOST_POINTS, "points")
    if not header.points:
        raise InputError("holds no points")
    names = row.names or ()

    if is_text:  # pypcd4 takes only single spaces
        table = Numbers(content, data.end()).table(len(names))
        check_promise(header.points, len(table), "points")
        columns = {name: table[:, i].astype(row[name]) for i, name in enumerate(names)}
    else:
        body, size = content[data.end() :], header.points * row.itemsize
        check_limit(size, MOST_SCAN_BYTES, "bytes")
        if data[1] != b"binary":
            packed, unpacked = struct.unpack_from("<II", body.ljust(8))
            if unpacked != size:
                raise InputError("its compressed block is not of the size that its header gives")
            size = 8 + packed
        check_promise(size, len(body), "bytes")
        cloud = PointCloud.from_fileobj(
            io.BufferedReader(io.BytesIO(header.compose_header().encode() + body))
        )
        columns = {name: cloud.pc_data[name] for name in names if name in cloud.fields}
    points, colors = by_name({name.lower(): column for name, column in columns.items()})
    if options.color:
        points, colors = np.reshape(points, (header.height, -1, 3)), options.image()
    return Scan(points, colors, unit=options.unit)
