"""The images that a mesh refers to, and how they are laid on it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import reading
from face3dx.scans.companions import referred_to
from face3dx.scans.formats.options import Options
from face3dx.scans.images import open_image, pixels_of
from face3dx.scans.limits import MOST_PIXELS, check_limit
from face3dx.scans.scan import as_colors

WRAPS = {
    "repeat": lambda t: t - np.floor(t) * (t != 1),
    "mirror": lambda t: 1 - np.abs(t % 2 - 1),
    "clamp": lambda t: t.clip(0, 1),
}


@dataclass(eq=False)
class Texture:
    image: Array
    # From a mesh's u, v and 1 to the image, where u runs right and v up, both from 0 to 1.
    transform: Array = field(default_factory=lambda: np.eye(2, 3))
    wraps: tuple[str, ...] = ("repeat", "repeat")
    base_and_gain: tuple[float, ...] = (0, 1)

    def colors_at(self, uv: Array) -> Array:
        if uv.ndim != 2 or uv.shape[1] < 2:
            raise InputError("its texture coordinates are not pairs of numbers")
        u, v = (
            WRAPS[wrap](np.nan_to_num(a * uv[:, 0] + b * uv[:, 1] + c, False, 0, 0, 0))
            for wrap, (a, b, c) in zip(self.wraps, self.transform, strict=True)
        )
        (height, width, *channels), (base, gain) = self.image.shape, self.base_and_gain
        rows = np.minimum((1 - v) * height, height - 1).astype(int)
        places = rows * width + np.minimum(u * width, width - 1).astype(int)
        pixels = self.image.reshape(-1, *channels).take(places, axis=0)
        colors = np.ascontiguousarray(as_colors(pixels, u.shape))
        if (base, gain) == (0, 1):
            return colors
        return np.rint(255 * base + gain * colors).clip(0, 255).astype(np.uint8)


class Textures:
    """Decodes each image once. An image that the caller named takes the place of them all."""

    def __init__(self, mesh: Path, options: Options) -> None:
        self.mesh, self.wanted, self._named = mesh, options.color is None, options.image()
        self._images: dict[Path | bytes, Array] = {}
        self._pixels = 0

    def find(self, reference: str) -> Path | None:
        return referred_to(self.mesh, reference) or referred_to(self.mesh, unquote(reference))

    def named(self, reference: str | bytes, **settings: Any) -> Texture | None:
        """Of a file's name or its content. None if it is absent or not wanted."""
        if not (self.wanted and reference):
            return None if self._named is None else Texture(self._named, **settings)
        source = self.find(reference) if isinstance(reference, str) else reference
        if source and source not in self._images:
            name = source if isinstance(source, Path) else self.mesh
            with reading(name, "image"), open_image(source) as image:
                self._pixels += image.width * image.height
                check_limit(self._pixels, 4 * MOST_PIXELS, "pixels of textures")
                self._images[source] = pixels_of(image)
        return Texture(self._images[source], **settings) if source else None
