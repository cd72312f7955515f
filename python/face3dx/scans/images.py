"""Depth and colour image files."""

from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import PathLike, checked_file, reading
from face3dx.scans.limits import MOST_PIXELS, MOST_SCAN_BYTES, check_limit

if TYPE_CHECKING:
    from PIL.Image import Image

COLOR_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".ppm", ".pgm", ".webp")
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "PPM", "WEBP", "TGA")


def read_color(path: PathLike) -> Array:
    with reading(path, "image"), open_image(path) as image:
        return pixels_of(image)


def pixels_of(image: Image) -> Array:
    check_limit(image.width * image.height, MOST_PIXELS, "pixels")
    return np.asarray(image if holds_depth(image) or image.mode == "RGB" else image.convert("RGB"))


def open_image(source: PathLike | bytes) -> Image:
    """Only the header is read."""
    from PIL import Image, UnidentifiedImageError

    file = BytesIO(source) if isinstance(source, bytes) else checked_file(source, MOST_SCAN_BYTES)
    try:
        return Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        raise InputError(
            f"not an image in one of the formats {', '.join(FORMATS)};"
            " or one of doubles, or of floats in several channels"
        ) from None
    except Image.DecompressionBombError:
        raise InputError(f"its pixels are over the limit of {MOST_PIXELS:,}") from None


def holds_depth(image: Image) -> bool:
    return image.mode[0] in "IF"
