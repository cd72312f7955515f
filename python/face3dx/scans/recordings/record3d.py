"""Record3D's .r3d: a ZIP file of metadata, JPEG images, and metres packed with LZFSE."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from face3dx.errors import InputError
from face3dx.scans.extras import import_extra
from face3dx.scans.formats import Options
from face3dx.scans.images import open_image, pixels_of
from face3dx.scans.intrinsics import as_intrinsics
from face3dx.scans.limits import MOST_POINTS, MOST_UNZIPPED_BYTES, check_limit
from face3dx.scans.scan import DepthScan, Scan

DEPTH_ENTRY = re.compile(r"((?:[^/]*/)?)rgbd/(\d+)\.depth")


def read_record3d(path: Path, options: Options) -> Iterator[Scan]:
    lzfse = import_extra("lzfse", "record3d")
    with ZipFile(path) as archive:
        entries = sorted(filter(None, map(DEPTH_ENTRY.fullmatch, archive.namelist())), key=_number)
        if not entries:
            return
        metadata = json.loads(_unzipped(archive, f"{entries[0][1]}metadata"))
        metadata = {name.lower(): value for name, value in metadata.items()}
        for entry in entries:
            metres = np.frombuffer(lzfse.decompress(_unzipped(archive, entry[0])), "<f4")
            check_limit(metres.size, MOST_POINTS, "pixels of depth")
            width, height = _size(metadata, metres.size)
            recorded, time = frame_settings(metadata, _number(entry))
            camera = as_intrinsics(options.intrinsics or recorded).fitted_to(width, height)
            camera = replace(camera, depth_scale=options.depth_scale or 1000.0)
            image, picture = None, entry[0].removesuffix("depth") + "jpg"
            if options.color is not False and picture in archive.NameToInfo:
                image = pixels_of(open_image(_unzipped(archive, picture)))
            yield DepthScan(metres.reshape(height, width).copy(), camera, image, time)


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


def _number(entry: re.Match[str]) -> int:
    return int(entry[2])


def _unzipped(archive: ZipFile, name: str) -> bytes:
    check_limit(archive.getinfo(name).file_size, MOST_UNZIPPED_BYTES, f"bytes of {name}")
    return archive.read(name)
