"""The files that a mesh refers to."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import checked_file, reading
from face3dx.scans.companions import referred_to
from face3dx.scans.formats.options import Options
from face3dx.scans.images import COLOR_SUFFIXES, open_image, pixels_of
from face3dx.scans.limits import MOST_NOTE_BYTES, MOST_PIXELS, MOST_SCAN_BYTES, check_limit
from face3dx.scans.text import read_text

MOST_PIXELS_IN_ALL = 4 * MOST_PIXELS
# A material may put options before the name of its texture: -s 1 1 1 skin.png
MAP_OPTIONS = re.compile(r"^(?:-\w+(?:\s+(?:[-+.\d]+|on|off))+\s+)+")


class Textures:
    """Serves as trimesh's resolver, which would read any path that a mesh names."""

    def __init__(self, mesh: Path, options: Options) -> None:
        self.mesh, self.wanted = mesh, options.color is None
        self._named: dict[str, Array | None] = {}
        self._decoded: dict[int, tuple[Any, Array]] = {}
        self._pixels, self._bytes = 0, 0
        self._faults: list[InputError] = []

    def find(self, reference: str) -> Path | None:
        name = MAP_OPTIONS.sub("", reference.strip())
        return referred_to(self.mesh, name) or referred_to(self.mesh, unquote(name))

    def named(self, reference: str) -> Array | None:
        """The texture's pixels, or None if it is absent or not wanted."""
        if reference not in self._named:
            self._named[reference] = None
            if self.wanted and (path := self.find(reference)):
                with reading(path, "image"), open_image(path) as image:
                    self._named[reference] = self.pixels(image)
        return self._named[reference]

    def pixels(self, image: Any) -> Array:
        """Parts that share an image share its pixels."""
        if id(image) not in self._decoded:
            self._pixels += image.width * image.height
            check_limit(self._pixels, MOST_PIXELS_IN_ALL, "pixels of textures")
            self._decoded[id(image)] = image, pixels_of(image)
        return self._decoded[id(image)][1]

    def get(self, reference: str) -> bytes:
        if not (path := self.find(reference)):
            raise FileNotFoundError(f"{reference} is not in the folder of the mesh")
        try:
            with reading(path, "image"):
                if path.suffix.lower() == ".mtl":
                    return read_text(path, MOST_NOTE_BYTES).encode() if path.stat().st_size else b""
                if path.suffix.lower() in COLOR_SUFFIXES:
                    open_image(path).close()
                self._bytes += checked_file(path, MOST_SCAN_BYTES).stat().st_size
                check_limit(self._bytes, MOST_SCAN_BYTES, "bytes")
                return path.read_bytes()
        except InputError as error:
            self._faults.append(error)
            raise

    __getitem__ = get

    def check(self) -> None:
        """trimesh takes a damaged texture for an absent one."""
        if self._faults:
            raise self._faults[0]
