"""What the caller of `read_scan` asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from face3dx.arrays import Array
from face3dx.files import PathLike
from face3dx.scans.images import read_color
from face3dx.scans.intrinsics import IntrinsicsLike


@dataclass(frozen=True)
class Options:
    color: PathLike | Literal[False] | None
    intrinsics: IntrinsicsLike | None
    depth_scale: float | None
    unit: str | float | None

    def image(self, implied: Callable[[], Path | None] = lambda: None) -> Array | None:
        """The colour image that was named, or else the one that the scan implies, if it exists."""
        path = implied() if self.color is None else self.color
        return read_color(path) if path else None
