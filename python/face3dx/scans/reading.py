"""From a path to a `Scan`, now or later."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array
from face3dx.errors import InputError, log
from face3dx.files import PathLike, checked_file, reading
from face3dx.scans.companions import landmarks_beside
from face3dx.scans.formats import READERS, Options, suffix_of
from face3dx.scans.intrinsics import IntrinsicsLike
from face3dx.scans.landmark_files import read_landmarks
from face3dx.scans.landmarks import ForeignLandmarks, as_landmarks
from face3dx.scans.limits import MOST_SCAN_BYTES
from face3dx.scans.scan import Scan
from face3dx.scans.units import Unit, as_unit


def read_scan(
    path: PathLike,
    color: PathLike | Literal[False] | None = None,
    intrinsics: IntrinsicsLike | None = None,
    landmarks: PathLike | Mapping[str, ArrayLike] | Literal[False] | None = None,
    depth_scale: float | None = None,
    unit: Unit | None = None,
) -> Scan:
    """Read a mesh, a point cloud, a range image or a depth image.

    Parameters
    ----------
    path : path
        Files that the other parameters do not name are looked for beside it.
    color : path or False, optional
        An aligned image or a mesh's texture. False leaves the colour out.
    intrinsics, depth_scale : optional
        Of a depth image, as in `Scan.from_depth`.
    landmarks : path, mapping or False, optional
        A file, or names and their places. False leaves them out.
    unit : str or float, optional
        Of any other scan, as in `Scan`.

    Returns
    -------
    Scan
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a scan is a Scan or a path, not {type(path).__name__}")
    file = checked_file(path, MOST_SCAN_BYTES)
    suffix = suffix_of(file)
    with reading(file, f"{suffix[1:].upper()} file"), np.errstate(all="ignore"):
        unit = None if unit is None else as_unit(unit)
        if suffix not in READERS:
            known = ", ".join(READERS)
            raise InputError(f"not a kind of scan file that can be read. Those end in {known}.")
        scan = READERS[suffix](file, Options(color, intrinsics, depth_scale, unit))
        if color is False:
            scan.colors = scan.image = None
        if landmarks is None:
            scan.landmarks = _landmarks_beside(file, scan)
        elif isinstance(landmarks, str | os.PathLike):
            scan.landmarks = read_landmarks(landmarks, scan.points)
        elif landmarks is not False:
            scan.landmarks = as_landmarks(landmarks)
    scan.name = str(file)
    return scan


def _landmarks_beside(file: Path, scan: Scan) -> dict[str, Array] | None:
    found = landmarks_beside(file)
    try:
        return read_landmarks(found, scan.points) if found else None
    except ForeignLandmarks as error:  # nobody asked for this file, and the scan can do without
        log.warning("%s, so the file was not used", error)
        return None


@dataclass(frozen=True)
class ScanFile:
    """A scan that has not been read yet, with the options of `read_scan`."""

    path: Path
    options: Mapping[str, Any] = field(default_factory=dict)

    def read(self) -> Scan:
        return read_scan(self.path, **self.options)


class LazyScans(Sequence[Scan]):
    """Scans that are read each time that they are asked for. Indexed like a NumPy array."""

    def __init__(self, files: Iterable[ScanFile]) -> None:
        self.files = list(files)

    def __len__(self) -> int:
        return len(self.files)

    @overload
    def __getitem__(self, index: int) -> Scan: ...
    @overload
    def __getitem__(self, index: slice | Array | list[int]) -> LazyScans: ...
    def __getitem__(self, index: Any) -> Scan | LazyScans:
        if isinstance(index, int | np.integer):
            return self.files[index].read()
        return LazyScans(self.files[i] for i in np.arange(len(self))[index])


ScanLike = Scan | ScanFile | PathLike


def as_sources(scans: Iterable[Any]) -> list[Any]:
    """A list of scans, with files still unread so that workers can read them."""
    if isinstance(scans, str) or not isinstance(scans, Iterable):
        raise InputError("pass a list of scans or paths, even if there is only one")
    return list(scans.files if isinstance(scans, LazyScans) else scans)


def as_scan(source: ScanLike) -> Scan:
    if isinstance(source, Scan):
        return source
    return source.read() if isinstance(source, ScanFile) else read_scan(source)
