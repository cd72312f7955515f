"""The frames of a depth camera's recording, one at a time."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from face3dx.arrays import as_length
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.scans.formats import READERS, Options, suffix_of
from face3dx.scans.intrinsics import IntrinsicsLike, as_intrinsics
from face3dx.scans.recordings.folder import read_folder
from face3dx.scans.recordings.realsense import read_realsense
from face3dx.scans.recordings.record3d import read_record3d
from face3dx.scans.scan import Scan
from face3dx.scans.units import Unit

RECORDINGS: dict[str, Callable[[Path, Options], Iterator[Scan]]] = {
    ".bag": read_realsense,
    ".db3": read_realsense,
    ".r3d": read_record3d,
}


def read_frames(
    path: PathLike,
    color: Literal[False] | None = None,
    intrinsics: IntrinsicsLike | None = None,
    landmarks: Literal[False] | None = None,
    depth_scale: float | None = None,
    unit: Unit | None = None,
) -> Iterator[Scan]:
    """Read a recording, one frame at a time.

    Parameters
    ----------
    path : path
        A folder of depth and colour images, a RealSense `.bag` or `.db3`, or a Record3D `.r3d`.
        One scan file is a recording of one frame.
    color, landmarks : False, optional
        False leaves them out.
    intrinsics, depth_scale, unit : optional
        As in `read_scan`. They take the place of the recording's own.

    Returns
    -------
    iterator of Scan
        In the order in which they were taken. `Scan.time` is None if the recording has no times.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a recording is a path, not {type(path).__name__}")
    path = Path(path)
    with reading(path):
        path.stat()
        if color or landmarks:
            raise InputError("one colour image or set of landmarks cannot serve every frame")
        if not (path.is_dir() or suffix_of(path) in READERS | RECORDINGS):
            raise InputError(f"a recording is a folder, or ends in {', '.join(RECORDINGS)}")
        camera = None if intrinsics is None else as_intrinsics(intrinsics)
        scale = None if depth_scale is None else as_length(depth_scale, "depth_scale")
    options = Options(color, camera, scale, unit)
    if path.is_file() and suffix_of(path) in RECORDINGS:
        return _named(path, RECORDINGS[suffix_of(path)](path, options))
    if (path / "rgbd").is_dir() and (path / "metadata").is_file():
        return _named(path, read_record3d(path, options))
    return _named(path, read_folder(path, options, landmarks))


def _named(path: Path, frames: Iterator[Scan]) -> Iterator[Scan]:
    count = 0
    with reading(path, "recording"):
        for count, frame in enumerate(frames, 1):
            frame.name = frame.name or f"{path}, frame {count - 1}"
            yield frame
        if not count:
            raise InputError("holds no depth frames")
