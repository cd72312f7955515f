"""The colour, intrinsics and landmark files that belong to a scan."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from face3dx.scans.images import COLOR_SUFFIXES

COLOR_WORDS = ("color", "colour", "rgb", "Color", "Colour", "RGB")
LANDMARK_ENDINGS = (".landmarks.csv", "_landmarks.csv", ".lm3", ".pp", ".mrk.json", ".fcsv")
CAMERA_FILES = ("intrinsics.json", "intrinsic.json", "camera_intrinsic.json")


def stem_of(scan: Path) -> str:
    return Path(scan.stem).stem if scan.suffix.lower() == ".gz" else scan.stem


def image_named(folder: Path, stems: Iterable[str]) -> Path | None:
    return _first_file(folder, (stem + end for stem in stems for end in _cases(COLOR_SUFFIXES)))


def color_beside(depth: Path) -> Path | None:
    """The image with color, colour or rgb in the place of depth, in its name or its folder's."""
    folder, stems = depth.absolute().parent, list(_for_color(depth.stem))
    found = (
        image_named(folder.with_name(name), [depth.stem, *stems])
        for name in _for_color(folder.name)
        if folder.with_name(name).is_dir()
    )
    return image_named(depth.parent, stems) or next(filter(None, found), None)


def _for_color(name: str) -> Iterator[str]:
    before, *rest = re.split("depth", name, maxsplit=1, flags=re.IGNORECASE)
    return (f"{before}{word}{after}" for after in rest for word in COLOR_WORDS)


def intrinsics_beside(depth: Path) -> Path | None:
    """The image's own file, its folder's, or that of the folder above, as in a dataset."""
    own = _first_file(depth.parent, (f"{depth.stem}{joint}intrinsics.json" for joint in "._"))
    folders = depth.absolute().parents
    shared = (_first_file(f, CAMERA_FILES) for f in folders[: 2 + (folders[0].name == "depth")])
    return own or next(filter(None, shared), None)


def landmarks_beside(scan: Path) -> Path | None:
    endings = (*_cases(LANDMARK_ENDINGS), "_picked_points.pp")  # as MeshLab proposes
    return _first_file(scan.parent, (stem_of(scan) + ending for ending in endings))


def referred_to(scan: Path, reference: str) -> Path | None:
    """A scan may name any path or address; only its own folder, and those below, are read."""
    folder, written = scan.parent.resolve(), PureWindowsPath(reference.strip().strip('"'))
    # Paths on other hosts and drives are not even looked at.
    names = [written.name] if written.anchor else [written.as_posix(), written.name]
    for name in (name for name in names if "\0" not in name and len(name.encode()) < 256):
        if (folder / name).resolve().is_relative_to(folder) and (folder / name).is_file():
            return folder / name
    # Windows does not mind the case of a name.
    alike = [file for file in folder.iterdir() if file.name.lower() == written.name.lower()]
    return next((f for f in alike if f.resolve().is_relative_to(folder) and f.is_file()), None)


def _cases(endings: tuple[str, ...]) -> tuple[str, ...]:
    return (*endings, *map(str.upper, endings))


def _first_file(folder: Path, names: Iterable[str]) -> Path | None:
    paths = (folder / name for name in names if len(name.encode(errors="replace")) < 256)
    return next((path for path in paths if path.is_file()), None)
