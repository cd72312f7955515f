"""Depth and colour image files."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import PathLike, checked_file, reading
from face3dx.scans.limits import MOST_PIXELS, MOST_SCAN_BYTES

if TYPE_CHECKING:
    from PIL.Image import Image

DEPTH_SUFFIXES = (".png", ".tif", ".tiff")
COLOR_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".ppm")


def read_depth(path: PathLike) -> Array:
    with reading(path, "image"), _open(path) as image:
        if not _holds_depth(image):
            raise InputError(
                "an 8-bit or colour picture has lost the distances. Save depth with 16 bits."
            )
        return np.asarray(image)


def read_color(path: PathLike) -> Array:
    with reading(path, "image"), _open(path) as image:
        return np.asarray(image if _holds_depth(image) else image.convert("RGB"))


def is_depth_image(path: Path) -> bool:
    """By its name or its header. A damaged image counts, so that its fault is reported."""
    if path.suffix.lower() not in DEPTH_SUFFIXES:
        return False
    try:
        with reading(path), _open(path) as image:
            return _holds_depth(image) or "depth" in path.stem.lower()
    except InputError:
        return True


def check_pixels(image: "Image") -> "Image":
    if image.width * image.height > MOST_PIXELS:
        raise InputError(f"{image.width}×{image.height} pixels are over {MOST_PIXELS:,}")
    return image


def _open(path: PathLike) -> "Image":
    from PIL import Image, UnidentifiedImageError

    formats = ("PNG", "JPEG", "TIFF", "BMP", "PPM")
    try:
        return check_pixels(Image.open(checked_file(path, MOST_SCAN_BYTES), formats=formats))
    except UnidentifiedImageError:
        raise InputError(f"not an image in one of the formats {', '.join(formats)}") from None


def _holds_depth(image: "Image") -> bool:
    return image.mode[0] in "IF"
