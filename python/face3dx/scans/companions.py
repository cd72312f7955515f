"""The colour, intrinsics and landmark files that belong to a scan."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from face3dx.scans.images import COLOR_SUFFIXES

COLOR_WORDS = (
    "color",
    "colour",
    "rgb",
    "Color",
    "Colour",
    "RGB",
    "ir",
    "IR",
    "infrared",
    "Infrared",
)
LANDMARK_ENDINGS = (".landmarks.csv", "_landmarks.csv", ".lm3", ".pp", ".mrk.json", ".fcsv")
CAMERA_ENDINGS = ("intrinsics.json", "intrinsics.yaml", "intrinsics.yml")
CAMERA_FILES = (*CAMERA_ENDINGS, "intrinsic.json", "camera_intrinsic.json", "camera_info.yaml")
# The last word of the name of a texture, a material library or a glTF buffer.
REFERENCE = re.compile(r"(?<![\w.-])[\w.-]{1,255}\.(?:png|jpe?g|tiff?|bmp|ppm|webp|tga|mtl|bin)")
ENDS = 2**16  # bytes at each end of a mesh, where it names other files


def stem_of(scan: Path) -> str:
    return Path(scan.stem).stem if scan.suffix.lower() == ".gz" else scan.stem


def image_named(folder: Path, stems: Iterable[str]) -> Path | None:
    return _first_file(folder, (stem + end for stem in stems for end in _cases(COLOR_SUFFIXES)))


def colors_beside(depth: Path) -> Iterator[Path]:
    """The images with one of those words in the place of depth, in its name or its folder's."""
    folder = depth.absolute().parent
    for word in COLOR_WORDS:
        stem, name = (re.sub("(?i)depth", word, n, count=1) for n in (depth.stem, folder.name))
        if stem != depth.stem and (image := image_named(depth.parent, [stem])):
            yield image
        other = folder.parent / name
        if other != folder and other.is_dir() and (image := image_named(other, [depth.stem, stem])):
            yield image


def frgc_image(path: Path) -> Path | None:
    """It is numbered one higher."""
    name = re.fullmatch(r"(.*\D)(\d{1,12})", stem := stem_of(path))
    higher = [f"{name[1]}{int(name[2]) + 1:0{len(name[2])}d}"] if name else []
    # Under other names than FRGC's, the next number is the next scan's image.
    return image_named(path.parent, [stem, *higher] if re.match(r"\d+d\d", stem) else [stem])


def intrinsics_beside(depth: Path) -> Path | None:
    """The image's own file, its folder's, or that of the folder above, as in a dataset."""
    own = _first_file(depth.parent, (depth.stem + j + end for end in CAMERA_ENDINGS for j in "._"))
    folders = depth.absolute().parents[: 2 + (depth.absolute().parent.name.lower() == "depth")]
    # Record3D's name comes last, since other files have it too.
    shared = (_first_file(f, names) for names in (CAMERA_FILES, ["metadata.json"]) for f in folders)
    found = own or viewer_metadata(depth) or next(filter(None, shared), None)
    # So does a file of the frame's plain name, which may hold labels instead.
    plain = depth.stem, re.sub("(?i)[-_. ]depth", "", depth.stem)
    return found or _first_file(depth.parent, (f"{stem}.json" for stem in plain))


def viewer_metadata(image: Path) -> Path | None:
    """What the RealSense Viewer saves beside a frame."""
    file = _first_file(image.parent, [f"{image.stem}_metadata.csv"])
    return file if file and b"frame info" in _ends(file).lower().replace(b"\0", b"") else None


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
    found = *colors_beside(scan), intrinsics_beside(scan), landmarks_beside(scan)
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
        for name in REFERENCE.findall(unquote(_ends(source)).lower())
    }
    return [f for f in rest if referred.isdisjoint((above, names.get(f)) for above in f.parents)]


def _ends(path: Path) -> bytes:
    """Nothing if the file cannot be read; reading the scan reports that."""
    with suppress(OSError), path.open("rb") if path.is_file() else BytesIO() as file:
        start = file.read(ENDS)
        file.seek(max(len(start), path.stat().st_size - ENDS))
        return start + file.read(ENDS)
    return b""


def _cases(endings: tuple[str, ...]) -> tuple[str, ...]:
    return (*endings, *map(str.upper, endings))


def _first_file(folder: Path, names: Iterable[str]) -> Path | None:
    paths = (folder / name for name in names if len(name.encode(errors="replace")) < 256)
    return next((path for path in paths if path.is_file()), None)
