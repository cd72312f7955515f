"""A folder with a file for each frame."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from face3dx.files import reading
from face3dx.scans.contents import why_no_scan
from face3dx.scans.folders import HIDDEN, natural_order
from face3dx.scans.formats import Options
from face3dx.scans.images import DEPTH_SUFFIXES, holds_depth, open_image
from face3dx.scans.reading import read_scan
from face3dx.scans.scan import Scan


def read_folder(path: Path, options: Options, landmarks: Literal[False] | None) -> Iterator[Scan]:
    for file in _frames(path) if path.is_dir() else [path]:
        yield read_scan(file, landmarks=landmarks, **vars(options))


def _frames(folder: Path) -> Iterator[Path]:
    """Images that are called depth are frames even when they show nothing; others, by content."""
    folder = next((f for f in folder.iterdir() if f.name.lower() == "depth" and f.is_dir()), folder)
    files = [f for f in folder.iterdir() if f.is_file() and not f.name.startswith(HIDDEN)]
    files.sort(key=natural_order)
    images = [file for file in files if file.suffix.lower() in DEPTH_SUFFIXES]
    named = [f for f in images if "depth" in f.name.lower() or folder.name.lower() == "depth"]
    if any(map(_has_16_bits, named)):
        return filter(_has_16_bits, named)
    return (file for file in files if not why_no_scan(file))


def _has_16_bits(file: Path) -> bool:
    with reading(file), open_image(file) as image:
        return holds_depth(image)
