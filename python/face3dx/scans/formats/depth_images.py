"""Depth frames: PNG, TIFF, PGM, EXR, and the RealSense Viewer's bare counts."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError, log
from face3dx.files import checked_file, reading
from face3dx.scans.camera import Intrinsics
from face3dx.scans.companions import colors_beside, intrinsics_beside, viewer_metadata
from face3dx.scans.extras import import_extra
from face3dx.scans.formats.options import Options
from face3dx.scans.images import holds_depth, open_image
from face3dx.scans.intrinsics import as_intrinsics, read_fields
from face3dx.scans.limits import MOST_POINTS, MOST_SCAN_BYTES, check_limit, check_promise
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers

DEPTH_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".exr", ".raw")
MOST_COLUMNS = 16  # an array with more is an image
PGM_HEADER = re.compile(rb"P([25])" + rb"(?:\s|#.*)++(\d{1,9})" * 3 + rb"\s")


class NoDepth(InputError):
    """The file is sound, and holds something else. The message's first part says what."""


def read_depth_image(path: Path, options: Options) -> Scan:
    return depth_scan(path, read_depth(path, options), options)


def is_frame(array: Array) -> bool:
    """A table of points may be wide too, but is then far longer."""
    is_grid = array.ndim == 2 and max(MOST_COLUMNS, max(array.shape) / 8) < min(array.shape)
    return is_grid or array.shape[2:] == (1,)


def depth_scan(path: Path, depth: Array, options: Options) -> Scan:
    camera = _camera(path, options)
    color = options.image(lambda: next(_aligned_colors(path), None))
    return Scan.from_depth(depth, camera, color, options.depth_scale)


def _camera(path: Path, options: Options) -> Intrinsics:
    source = intrinsics_beside(path) if options.intrinsics is None else options.intrinsics
    if source is None:
        raise InputError(
            "a depth image needs a camera. Pass --intrinsics FILE or put intrinsics.json beside it."
        )
    return as_intrinsics(source)


def _aligned_colors(depth: Path) -> Iterator[Path]:
    """The Viewer saves each stream as its own camera saw it, and no extrinsics to align them."""
    for image in colors_beside(depth):
        views = [as_intrinsics(m) for m in map(viewer_metadata, (depth, image)) if m]
        if len({(round(v.fx / v.cx, 2), round(v.fy / v.cy, 2)) for v in views if v.cx * v.cy}) > 1:
            log.warning("%s: is not aligned to the depth, so it was not used", image)
        else:
            yield image


def read_depth(path: Path, options: Options | None = None) -> Array:
    with reading(path, "image"):
        suffix = checked_file(path, MOST_SCAN_BYTES).suffix.lower()
        if suffix in (".exr", ".raw"):
            return _exr(path) if suffix == ".exr" else _raw(path, options)
        with open_image(path) as image:
            if not holds_depth(image):
                raise NoDepth(
                    "an 8-bit or colour picture: it has lost the distances. Save as 16-bit grey."
                )
            check_limit(image.width * image.height, MOST_POINTS, "pixels of depth")
            return _pgm(path.read_bytes()) if suffix == ".pgm" else np.asarray(image)


def _pgm(content: bytes) -> Array:
    """Pillow would stretch the counts from the file's largest value to 65535."""
    if not (header := PGM_HEADER.match(content)):
        raise InputError("not a PGM file")
    kind, width, height, _ = map(int, header.groups())
    body = content[header.end() :]
    counts = Numbers(body).values if kind == 2 else np.frombuffer(body, ">u2", len(body) // 2)
    check_promise(width * height, len(counts), "pixels")
    return counts[: width * height].astype(np.uint16).reshape(height, width)


def _exr(path: Path) -> Array:
    """Renderers call the channel Z or Depth; OpenCV calls it Y, and Record3D R."""
    exr = import_extra("OpenEXR", "exr")
    try:
        for part in exr.File(str(path), header_only=True).parts:
            low, high = np.array(part.header["dataWindow"], float)
            count = (high - low + 1).prod() * len(part.header["channels"])
            check_limit(int(count), 4 * MOST_POINTS, "values of pixels")
        found = exr.File(str(path), separate_channels=True).parts[0].channels
    except RuntimeError, IndexError, UnicodeError:
        raise InputError("not an EXR file, or cut short") from None
    channels = {n: c.pixels for n, c in found.items() if n.rpartition(".")[2] != "A"}
    named = [c for n, c in channels.items() if re.search(r"(?i)depth(\.[ZVR])?$|^Z$", n)]
    filled = named[:1] or [c for c in channels.values() if c.any()] or [*channels.values()]
    if not filled or not all(np.array_equal(filled[0], c, equal_nan=True) for c in filled):
        raise NoDepth("a colour picture: none of its channels is named Z or depth")
    return filled[0]


def _raw(path: Path, options: Options | None) -> Array:
    fields = read_fields(metadata) if (metadata := viewer_metadata(path)) else {}
    if fields.get("format", "Z16").upper() != "Z16":
        raise NoDepth(f"another stream than depth: its format is {fields['format']}, not Z16")
    size = as_intrinsics(fields).size if fields else options and _camera(path, options).size
    if not size:
        raise NoDepth("of no known size: it needs its _metadata.csv, or intrinsics with a size")
    if path.stat().st_size != 2 * size[0] * size[1]:
        raise InputError(f"is cut short, or longer than {size[0]}×{size[1]} counts of 16 bits")
    return np.fromfile(path, "<u2").reshape(size[::-1])
