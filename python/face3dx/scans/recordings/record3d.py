"""Record3D's .r3d, also unzipped: metadata, JPEG images, and metres packed with LZFSE."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.errors import InputError
from face3dx.scans.extras import import_extra
from face3dx.scans.formats import Options
from face3dx.scans.images import open_image, pixels_of
from face3dx.scans.intrinsics import as_intrinsics
from face3dx.scans.limits import MOST_POINTS, MOST_UNZIPPED_BYTES, check_limit
from face3dx.scans.scan import DepthScan, Scan

Entry = Path | zipfile.Path


def read_record3d(path: Path, options: Options) -> Iterator[Scan]:
    lzfse = import_extra("lzfse", "record3d")
    with nullcontext() if path.is_dir() else zipfile.ZipFile(path) as archive:
        yield from _frames(lzfse, zipfile.Path(archive) if archive else path, options)


def _frames(lzfse: Any, root: Entry, options: Options) -> Iterator[Scan]:
    metadata = {name.lower(): value for name, value in json.loads(_read(root / "metadata")).items()}
    if not all(metadata.get(name) for name in "whk"):
        raise InputError("its metadata lacks one of w, h and K")
    stems = [entry.stem for entry in (root / "rgbd").iterdir() if entry.suffix == ".depth"]
    for stem in sorted(filter(str.isdecimal, stems), key=int):
        metres = np.frombuffer(lzfse.decompress(_read(root / f"rgbd/{stem}.depth")), "<f4")
        check_limit(metres.size, MOST_POINTS, "pixels of depth")
        width, height = _size(metadata, metres.size)
        recorded, time = frame_settings(metadata, int(stem))
        camera = as_intrinsics(options.intrinsics or recorded).fitted_to(width, height)
        camera = replace(camera, depth_scale=options.depth_scale or 1000.0)
        image, picture = None, root / f"rgbd/{stem}.jpg"
        if options.color is not False and picture.exists():
            image = pixels_of(open_image(_read(picture)))
        yield DepthScan(metres.reshape(height, width), camera, image, time)


def frame_settings(metadata: dict[str, Any], frame: int) -> tuple[dict[str, Any], float | None]:
    """A frame's camera, which moves with the autofocus, and its time."""
    cameras, times = (
        metadata.get("perframeintrinsiccoeffs", []),
        metadata.get("frametimestamps", []),
    )
    camera = {"width": metadata["w"], "height": metadata["h"], "K": metadata["k"]}
    if frame < len(cameras):
        camera["K"] = cameras[frame]
    if frame < len(times):
        return camera, float(times[frame])
    return camera, frame / metadata["fps"] if metadata.get("fps") else None


def _size(metadata: dict[str, Any], pixels: int) -> tuple[int, int]:
    """Depth has the aspect ratio of the colour image, whose size all versions give."""
    width = metadata.get("dw") or round((pixels * metadata["w"] / metadata["h"]) ** 0.5)
    height = metadata.get("dh") or pixels // max(width, 1)
    if width * height != pixels or not pixels:
        raise InputError(f"a frame has {pixels:,} pixels, where {width}×{height} are promised")
    return width, height


def _read(entry: Entry) -> bytes:
    if not entry.is_file():
        raise InputError(f"not a recording of Record3D: it has no {entry.name}")
    size = (
        entry.stat().st_size if isinstance(entry, Path) else entry.root.getinfo(entry.at).file_size
    )
    check_limit(size, MOST_UNZIPPED_BYTES, f"bytes of {entry.name}")
    return entry.read_bytes()
