"""A folder with a file for each frame."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from face3dx.errors import InputError, log
from face3dx.files import reading
from face3dx.scans.companions import intrinsics_beside, viewer_metadata
from face3dx.scans.contents import why_no_scan
from face3dx.scans.folders import HIDDEN, natural_order
from face3dx.scans.formats import Options
from face3dx.scans.images import holds_depth, open_image
from face3dx.scans.intrinsics import read_fields
from face3dx.scans.reading import read_scan
from face3dx.scans.recordings.record3d import frame_settings
from face3dx.scans.scan import Scan

PICTURES = (".png", ".tif", ".tiff", ".pgm")
GRIDS = (*PICTURES, ".exr", ".raw", ".npy", ".csv")


def read_folder(path: Path, options: Options, landmarks: Literal[False] | None) -> Iterator[Scan]:
    """A frame that cannot be used is dropped with a warning, unless none can."""
    fields, faults, any_read = None, [], False
    for file in _frames(path) if path.is_dir() else [path]:
        if fields is None:
            camera = intrinsics_beside(file)
            fields = read_fields(camera) if camera and camera.name == "metadata.json" else {}
        given, time = vars(options), None
        if {"w", "h", "k"} <= fields.keys() and file.stem.isdecimal():  # exported by Record3D
            recorded, time = frame_settings(fields, int(file.stem))
            given = given | {"intrinsics": options.intrinsics or recorded}
        elif metadata := viewer_metadata(file):
            milliseconds = read_fields(metadata).get("timestampms")
            time = milliseconds and float(milliseconds.replace(",", ".")) / 1000
        try:
            scan = read_scan(file, landmarks=landmarks, **given)
        except InputError as error:
            faults.append(error.with_traceback(None))
            continue
        _report(faults)
        scan.time, any_read = time, True
        yield scan
    if faults and not any_read:
        raise faults[0]
    _report(faults)


def _report(faults: list[InputError]) -> None:
    if faults:
        log.warning("frames dropped: %d. The first: %s", len(faults), faults[0])
        faults.clear()


def _frames(folder: Path) -> Iterator[Path]:
    """Grids that are called depth are frames even when they show nothing; others, by content."""
    folder = next((f for f in folder.iterdir() if f.name.lower() == "depth" and f.is_dir()), folder)
    files = [f for f in folder.iterdir() if f.is_file() and not f.name.startswith(HIDDEN)]
    files.sort(key=natural_order)
    named = [
        f for f in files if "depth" in f.name.lower() or folder.resolve().name.lower() == "depth"
    ]
    for suffix in GRIDS:  # a frame may have been saved in several ways
        grids = [file for file in named if file.suffix.lower() == suffix]
        if any(map(_is_frame, grids)):
            return filter(_is_frame, grids)
    return (file for file in files if not why_no_scan(file))


def _is_frame(file: Path) -> bool:
    if file.suffix.lower() not in PICTURES:
        return not file.stem.lower().endswith(("metadata", "landmarks"))
    with suppress(InputError), reading(file), open_image(file) as image:
        return holds_depth(image)
    return True  # a damaged one, which is reported when its turn comes
