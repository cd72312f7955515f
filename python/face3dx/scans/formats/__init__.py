"""One reader for each kind of scan file."""

from collections.abc import Callable
from pathlib import Path

from face3dx.scans.formats.depth_images import DEPTH_SUFFIXES, read_depth_image
from face3dx.scans.formats.gltf import read_gltf
from face3dx.scans.formats.npy import read_npy
from face3dx.scans.formats.obj import read_obj
from face3dx.scans.formats.off import read_off
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.pcd import read_pcd
from face3dx.scans.formats.ply import read_ply
from face3dx.scans.formats.point_tables import read_point_table
from face3dx.scans.formats.range_images import read_abs, read_bnt
from face3dx.scans.formats.stl import read_stl
from face3dx.scans.formats.vrml import read_vrml
from face3dx.scans.scan import Scan

__all__ = ["READERS", "Options", "suffix_of"]

READERS: dict[str, Callable[[Path, Options], Scan]] = {
    ".ply": read_ply,
    ".obj": read_obj,
    ".stl": read_stl,
    ".off": read_off,
    **dict.fromkeys([".glb", ".gltf"], read_gltf),
    **dict.fromkeys([".wrl", ".vrml", ".wrz", ".wrl.gz"], read_vrml),
    ".pcd": read_pcd,
    **dict.fromkeys([".xyz", ".xyzrgb", ".asc", ".txt", ".csv", ".pts"], read_point_table),
    ".npy": read_npy,
    **dict.fromkeys(DEPTH_SUFFIXES, read_depth_image),
    **dict.fromkeys([".abs", ".abs.gz"], read_abs),
    ".bnt": read_bnt,
}


def suffix_of(path: Path) -> str:
    return ("".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix).lower()
