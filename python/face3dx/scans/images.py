"""Depth and colour image files."""

from typing import TYPE_CHECKING

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import PathLike, checked_file, reading
from face3dx.scans.limits import MOST_PIXELS, MOST_POINTS, MOST_SCAN_BYTES, check_limit

if TYPE_CHECKING:
    from PIL.Image import Image

DEPTH_SUFFIXES = (".png", ".tif", ".tiff")
COLOR_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".ppm")
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "PPM", "WEBP", "TGA")


def read_depth(path: PathLike) -> Array:
    with reading(path, "image"), open_image(path) as image:
        if not holds_depth(image):
            raise InputError(
                "an 8-bit or colour picture has lost the distances. Save depth with 16 bits."
            )
        check_limit(image.width * image.height, MOST_POINTS, "pixels of depth")
        return np.asarray(image)


def read_color(path: PathLike) -> Array:
    with reading(path, "image"), open_image(path) as image:
        return pixels_of(image)


def pixels_of(image: Image) -> Array:
    check_limit(image.width * image.height, MOST_PIXELS, "pixels")
    if image.format not in (*FORMATS, "MPO", None):  # a phone's JPEG may call itself MPO
        raise InputError(f"a texture must be one of {', '.join(FORMATS)}, not {image.format}")
    return np.asarray(image if holds_depth(image) or image.mode == "RGB" else image.convert("RGB"))


def open_image(path: PathLike) -> Image:
    """Only the header is read."""
    from PIL import Image, UnidentifiedImageError

    try:
        return Image.open(checked_file(path, MOST_SCAN_BYTES), formats=FORMATS)
    except UnidentifiedImageError:
        raise InputError(f"not an image in one of the formats {', '.join(FORMATS)}") from None
    except Image.DecompressionBombError:
        raise InputError(f"its pixels are over the limit of {MOST_PIXELS:,}") from None


def holds_depth(image: Image) -> bool:
    return image.mode[0] in "IF"
