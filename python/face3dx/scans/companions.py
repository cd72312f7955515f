"""The colour, intrinsics and landmark files that lie beside a scan."""

import re
from collections.abc import Iterable
from pathlib import Path

from face3dx.scans.images import COLOR_SUFFIXES


def color_beside(depth: Path) -> Path | None:
    """The image whose name has color, colour or rgb in the place of depth."""
    before, *rest = re.split("depth", depth.stem, maxsplit=1, flags=re.IGNORECASE)
    return _first_file(
        depth.with_name(f"{before}{word}{after}{suffix}")
        for after in rest
        for word in ("color", "colour", "rgb", "Color", "Colour", "RGB")
        for suffix in COLOR_SUFFIXES
    )


def intrinsics_beside(depth: Path) -> Path | None:
    """intrinsics.json in the image's folder, or in the one above, as in a folder per subject."""
    folder = depth.absolute().parent
    return _first_file([folder / "intrinsics.json", folder.parent / "intrinsics.json"])


def landmarks_beside(scan: Path) -> Path | None:
    return _first_file(scan.with_name(f"{scan.stem}{joint}landmarks.csv") for joint in "._")


def _first_file(candidates: Iterable[Path]) -> Path | None:
    return next((path for path in candidates if path.is_file()), None)
