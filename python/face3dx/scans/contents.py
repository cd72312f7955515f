"""Whether a file is a scan, where its ending leaves that open."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import checked_file, reading
from face3dx.scans.formats import READERS, suffix_of
from face3dx.scans.formats.depth_images import (
    DEPTH_SUFFIXES,
    MOST_COLUMNS,
    NoDepth,
    is_frame,
    read_depth,
)
from face3dx.scans.formats.npy import map_array
from face3dx.scans.formats.point_tables import POINT_ROW, read_numbers
from face3dx.scans.landmarks import landmark_named
from face3dx.scans.limits import MOST_POINTS, MOST_SCAN_BYTES, check_limit
from face3dx.scans.scan import is_measured

FEWEST_POINTS = 500  # more than a list of landmarks has: MediaPipe's are 478
# Between neighbouring pixels. Depth cameras stay below 0.008, and pictures of faces above 0.03.
LARGEST_RELATIVE_STEP = 0.015
MOST_ROWS = 100  # of a frame, that those steps are measured on


def why_no_scan(file: Path) -> str:
    """Empty for a scan, and for a damaged file that may be one, so that its fault is reported."""
    suffix = suffix_of(file)
    if suffix not in READERS:
        return "no scan format"
    try:
        with reading(file):
            if suffix in DEPTH_SUFFIXES:
                return _why_no_surface(read_depth(file))
            if suffix == ".npy":
                return _why_no_array(checked_file(file, MOST_SCAN_BYTES))
            if suffix in (".txt", ".csv", ".pts"):
                return _why_no_table(file) if file.is_file() else "not a file"
    except NoDepth as error:
        return str(error).removeprefix(f"{file}: ").partition(":")[0]
    except InputError:
        pass
    return ""


def _why_no_array(file: Path) -> str:
    array = map_array(file)
    if array.dtype.names:
        holds_points = array.size >= FEWEST_POINTS
    elif is_frame(array) and array.itemsize > 1:
        check_limit(array.size, MOST_POINTS, "pixels of depth")
        return _why_no_surface(array.reshape(array.shape[:2]))
    else:
        is_table = array.ndim > 1 and min(array.shape[:2]) >= 3
        holds_points = is_table and array.itemsize > 1 and array.size >= 3 * FEWEST_POINTS
    return "" if holds_points else "no array of points or depth"


def _why_no_surface(frame: Array) -> str:
    """Depth changes by a small part of itself between pixels; brightness and labels jump."""
    frame = frame[:: len(frame) // MOST_ROWS + 1].astype(np.float32)
    measured = is_measured(frame)
    both = measured[:, :-1] & measured[:, 1:] & (frame[:, :-1] != frame[:, 1:])
    left, right = frame[:, :-1][both], frame[:, 1:][both]
    if left.size:
        # Depth is finest where it is near, and brightness is noisiest where it is dark.
        steps = np.abs(np.log(left) - np.log(right))[left <= np.quantile(left, 0.25)]
        if np.median(steps) < LARGEST_RELATIVE_STEP:
            return ""
    return "a picture of something other than depth"


def _why_no_table(file: Path) -> str:
    with file.open("rb") as opened:
        lines = opened.read(2**18).replace(b"\0", b"").splitlines()[: 2 * FEWEST_POINTS]
    labels = set(re.findall(rb"[A-Za-z][A-Za-z _]+", b"\n".join(line[:200] for line in lines)))
    if not any(landmark_named(label.decode()) for label in labels):
        middle = sorted(lines, key=len)[len(lines) // 2] if lines else b""  # not a title or a blank
        if len(re.findall(rb"[,;\s]+", middle)) > MOST_COLUMNS:
            with suppress(InputError):
                if is_frame(table := read_numbers(checked_file(file, MOST_SCAN_BYTES))[0]):
                    return _why_no_surface(table)
        # Manifests and tables of scores have numbers too, but beside file names.
        rows = [line[:200] for line in lines if not re.search(rb"\.[A-Za-z]{3}", line[:200])]
        if sum(bool(POINT_ROW.search(row)) for row in rows) >= FEWEST_POINTS:
            return ""
    return "no table of a scan's points"
