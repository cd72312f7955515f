"""From a path to a `Scan`, now or later."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_choice
from face3dx.errors import InputError
from face3dx.files import PathLike, checked_file, reading
from face3dx.scans.companions import color_beside, intrinsics_beside, landmarks_beside
from face3dx.scans.images import DEPTH_SUFFIXES, read_color, read_depth
from face3dx.scans.intrinsics import IntrinsicsLike
from face3dx.scans.landmarks import as_landmarks, read_landmarks
from face3dx.scans.limits import MOST_SCAN_BYTES
from face3dx.scans.meshes import MESH_SUFFIXES, read_mesh
from face3dx.scans.scan import Scan
from face3dx.scans.units import MILLIMETRES

NEAREST_FACE, FURTHEST_FACE = 50.0, 6000.0  # mm from a depth camera


def read_scan(
    path: PathLike,
    color: PathLike | Literal[False] | None = None,
    intrinsics: IntrinsicsLike | None = None,
    landmarks: PathLike | Mapping[str, ArrayLike] | Literal[False] | None = None,
    depth_scale: float = 1.0,
    unit: str | None = None,
) -> Scan:
    """Read a mesh, a point cloud or a depth image.

    `color`, `intrinsics` and `depth_scale` (millimetres per count) belong to depth images, and
    `unit` to the rest. Files that are not named are looked for beside the scan; False leaves
    the colour or the landmarks out.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a scan is a Scan or a path, not {type(path).__name__}")
    file = checked_file(path, MOST_SCAN_BYTES)
    suffix = file.suffix.lower()
    with reading(file, f"{suffix[1:].upper()} file"):
        if unit is not None:
            as_choice(unit, "unit", MILLIMETRES)
        if suffix in DEPTH_SUFFIXES:
            scan = _read_depth_scan(file, color, intrinsics, depth_scale)
        elif suffix not in MESH_SUFFIXES:
            known = ", ".join(MESH_SUFFIXES + DEPTH_SUFFIXES)
            raise InputError(f"not a kind of scan file that can be read. Those end in {known}.")
        elif color:
            raise InputError("a colour image goes with a depth image; a mesh has its own colour")
        else:
            points, colors = read_mesh(file, unit)
            scan = Scan(points, None if color is False else colors, unit=unit)

        landmarks = landmarks_beside(file) if landmarks is None else landmarks
        if isinstance(landmarks, str | os.PathLike):
            scan.landmarks = read_landmarks(landmarks)
        elif landmarks is not None and landmarks is not False:
            scan.landmarks = as_landmarks(landmarks)
    scan.name = str(file)
    return scan


def _read_depth_scan(
    path: Path,
    color: PathLike | Literal[False] | None,
    intrinsics: IntrinsicsLike | None,
    depth_scale: float,
) -> Scan:
    depth = read_depth(path)
    intrinsics = intrinsics_beside(path) if intrinsics is None else intrinsics
    if intrinsics is None:
        raise InputError(
            "a depth image needs a camera. Pass --intrinsics FILE or put intrinsics.json beside it."
        )
    color = color_beside(path) if color is None else color
    scan = Scan.from_depth(depth, intrinsics, read_color(color) if color else None, depth_scale)
    # The nearest things count: the background may be any distance away.
    nearest = np.percentile(scan.points[::16, 2], 1) if len(scan.points) else None
    if nearest and not NEAREST_FACE < nearest < FURTHEST_FACE:
        raise InputError(
            f"at a depth scale of {depth_scale:g} mm per count, the nearest surface is"
            f" {nearest:.3g} mm away, where no face is measured. Check --depth-scale."
        )
    return scan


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
    def __getitem__(self, index: slice | Array | list[int]) -> "LazyScans": ...
    def __getitem__(self, index: Any) -> "Scan | LazyScans":
        if isinstance(index, int | np.integer):
            return self.files[index].read()
        return LazyScans(self.files[i] for i in np.arange(len(self))[index])


ScanLike = Scan | ScanFile | PathLike


def as_sources(scans: Iterable[ScanLike]) -> list[ScanLike]:
    """A list of scans, with files still unread so that workers can read them."""
    if isinstance(scans, str) or not isinstance(scans, Iterable):
        raise InputError("pass a list of scans or paths, even if there is only one")
    return list(scans.files if isinstance(scans, LazyScans) else scans)


def as_scan(source: ScanLike) -> Scan:
    if isinstance(source, Scan):
        return source
    return source.read() if isinstance(source, ScanFile) else read_scan(source)
