"""One reader for each kind of scan file."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from face3dx.scans.formats.depth_images import DEPTH_SUFFIXES, read_depth_image
from face3dx.scans.formats.options import Options
from face3dx.scans.scan import Scan

__all__ = ["READERS", "Options", "suffix_of"]

Reader = Callable[[Path, Options], Scan]


def _on_first_use(place: str) -> Reader:
    return lambda path, options: resolve_name(f"{__name__}.{place}")(path, options)


READERS: dict[str, Reader] = {
    ".ply": _on_first_use("ply:read_ply"),
    ".obj": _on_first_use("obj:read_obj"),
    ".stl": _on_first_use("stl:read_stl"),
    ".off": _on_first_use("off:read_off"),
    **dict.fromkeys([".glb", ".gltf"], _on_first_use("gltf:read_gltf")),
    **dict.fromkeys([".wrl", ".vrml", ".wrz", ".wrl.gz"], _on_first_use("vrml:read_vrml")),
    ".pcd": _on_first_use("pcd:read_pcd"),
    **dict.fromkeys(
        [".xyz", ".xyzrgb", ".asc", ".txt", ".csv", ".pts"],
        _on_first_use("point_tables:read_point_table"),
    ),
    ".npy": _on_first_use("npy:read_npy"),
    **dict.fromkeys(DEPTH_SUFFIXES, read_depth_image),
    **dict.fromkeys([".abs", ".abs.gz"], _on_first_use("range_images:read_abs")),
    ".bnt": _on_first_use("range_images:read_bnt"),
}


def suffix_of(path: Path) -> str:
    return ("".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix).lower()
