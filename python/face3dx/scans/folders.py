"""A dataset's rows, from the files in a folder."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from face3dx.errors import InputError, log
from face3dx.files import reading
from face3dx.scans.databases import database_rows
from face3dx.scans.formats import READERS, suffix_of
from face3dx.scans.images import DEPTH_SUFFIXES, holds_depth, open_image
from face3dx.scans.limits import MOST_NESTING, check_limit

# Words in the names of the files that go with a scan.
NO_DEPTH = re.compile(r"colou?r|rgb|preview|inspect|(?<![a-z])(ir|infrared|confidence|mask|vis)\b")
NO_POINTS = re.compile(r"landmarks|intrinsics")
POINT_ROW = re.compile(rb"\d[ \t,;|\"]+[-+]?[\d.]+(?:e[-+]?\d+)?[ \t,;|\"]+[-+.]*\d", re.IGNORECASE)
FEWEST_ROWS = 100  # more than a list of landmarks has


def folder_rows(root: Path) -> list[dict[str, str]]:
    """By the names of a known database, or else with a folder for each subject."""
    files = sorted(_files_below(root, {root.resolve()}, 0), key=_natural_order)
    scans = [file.relative_to(root) for file in files if _is_scan(file)]
    rows, others = database_rows(scans)
    if not rows:
        rows = [
            {"path": scan.as_posix(), "subject": scan.parts[0], "role": ""}
            for scan in scans
            if len(scan.parts) > 1
        ]
        others = [scan for scan in scans if len(scan.parts) == 1]
    if rows and others:
        log.warning("%s: left out %d scans of no subject, such as %s", root, len(others), others[0])
    return rows


def _files_below(folder: Path, above: set[Path], depth: int) -> Iterator[Path]:
    check_limit(depth, MOST_NESTING, "nested folders")
    for entry in folder.iterdir():
        if entry.name.startswith((".", "~$", "__MACOSX", "@eaDir", "$RECYCLE")):
            continue
        if not entry.is_dir():
            yield entry
        elif not any(passed.is_relative_to(entry.resolve()) for passed in above):  # no link loops
            yield from _files_below(entry, above | {entry.resolve()}, depth + 1)


def _natural_order(path: Path) -> list[str]:
    """Scan 2 comes before scan 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _is_scan(file: Path) -> bool:
    """A damaged file counts if its name is a scan's, so that its fault is reported."""
    suffix, name = suffix_of(file), file.stem.lower().replace("_", " ")
    if suffix not in (*DEPTH_SUFFIXES, ".txt", ".csv", ".pts", ".npy"):
        return suffix in READERS
    is_image = suffix in DEPTH_SUFFIXES
    # "depth aligned to color" and "rgbd depth" are depth all the same.
    if NO_POINTS.search(name) or (is_image and "depth" not in name and NO_DEPTH.search(name)):
        return False
    try:
        with reading(file):
            if is_image:
                with open_image(file) as image:
                    return holds_depth(image) or ("depth" in name and not NO_DEPTH.search(name))
            return file.is_file() and (_holds_array if suffix == ".npy" else _holds_rows)(file)
    except InputError:
        return True


def _holds_array(file: Path) -> bool:
    """Of points or depth, and not a picture, an embedding or landmarks."""
    array = np.load(file, mmap_mode="r")
    if array.dtype.names:
        return len(array) >= FEWEST_ROWS
    is_table = array.ndim > 1 and min(array.shape[:2]) >= 3
    return is_table and array.itemsize > 1 and array.size >= 3 * FEWEST_ROWS


def _holds_rows(file: Path) -> bool:
    with file.open("rb") as opened:
        lines = opened.read(2**16).replace(b"\0", b"").splitlines()[: 4 * FEWEST_ROWS]
    # Manifests and tables of scores have numbers too, but beside file names.
    lines = [line[:200].lower() for line in lines if not re.search(rb"\.[a-z]{3}", line)]
    return sum(bool(POINT_ROW.search(line) or b"nan" in line) for line in lines) >= FEWEST_ROWS
