"""The colour, intrinsics and landmark files that belong to a scan."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from face3dx.errors import InputError
from face3dx.files import checked_file, reading
from face3dx.scans.images import COLOR_SUFFIXES
from face3dx.scans.limits import MOST_SCAN_BYTES

COLOR_WORDS = ("color", "colour", "rgb", "Color", "Colour", "RGB")
LANDMARK_ENDINGS = (".landmarks.csv", "_landmarks.csv", ".lm3", ".pp", ".mrk.json", ".fcsv")
CAMERA_FILES = ("intrinsics.json", "intrinsic.json", "camera_intrinsic.json")
# The last word of the name of a texture, a material library or a glTF buffer.
REFERENCE = re.compile(r"(?<![\w.-])[\w.-]{1,255}\.(?:png|jpe?g|tiff?|bmp|ppm|webp|tga|mtl|bin)")
ENDS = 2**16  # bytes at each end of a mesh, where it names other files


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


def frgc_image(path: Path) -> Path | None:
    """It is numbered one higher."""
    name = re.fullmatch(r"(.*\D)(\d{1,12})", stem := stem_of(path))
    higher = [f"{name[1]}{int(name[2]) + 1:0{len(name[2])}d}"] if name else []
    # Under other names than FRGC's, the next number is the next scan's image.
    return image_named(path.parent, [stem, *higher] if re.match(r"\d+d\d", stem) else [stem])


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


def companions_of(scan: Path) -> set[Path]:
    """The colour, intrinsics and landmarks that a scan takes by their names."""
    found = color_beside(scan), intrinsics_beside(scan), landmarks_beside(scan)
    return {path for path in found if path}


def unused_files(files: list[Path], scans: list[Path]) -> list[Path]:
    """Those that share no scan's stem, and that no scan or material library refers to."""
    stems = {(scan.parent, stem_of(scan)) for scan in scans}
    images = {frgc_image(scan) for scan in scans if ".abs" in scan.name.lower()}
    rest = [f for f in files if (f.parent, f.stem) not in stems and f not in images]
    names = {file: found[-1] for file in rest if (found := REFERENCE.findall(file.name.lower()))}
    folders = {folder for file in names for folder in file.parents}
    referred = {
        (source.parent, name)
        for source in scans + [file for file in files if file.suffix.lower() == ".mtl"]
        if source.parent in folders
        for name in _references(source)
    }
    return [f for f in rest if referred.isdisjoint((above, names.get(f)) for above in f.parents)]


def _references(path: Path) -> list[str]:
    with (
        suppress(InputError),
        reading(path),
        checked_file(path, MOST_SCAN_BYTES).open("rb") as file,
    ):
        start = file.read(ENDS)
        file.seek(max(len(start), path.stat().st_size - ENDS))
        return REFERENCE.findall(unquote(start + file.read(ENDS)).lower())
    return []  # reading the scan reports its fault


def _cases(endings: tuple[str, ...]) -> tuple[str, ...]:
    return (*endings, *map(str.upper, endings))


def _first_file(folder: Path, names: Iterable[str]) -> Path | None:
    paths = (folder / name for name in names if len(name.encode(errors="replace")) < 256)
    return next((path for path in paths if path.is_file()), None)
