"""STL, binary and text."""

from pathlib import Path

import numpy as np

from face3dx.errors import InputError
from face3dx.geometry import KDTree, voxel_means
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import DENSE, NO_TRIANGLES, Surface, scan_of
from face3dx.scans.limits import MOST_TRIANGLES, check_limit
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers, plain_bytes

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_stl(path: Path, options: Options) -> Scan:
    content = path.read_bytes()
    count = int.from_bytes(content[80:84], "little")
    if len(content) >= 84 + FACET.itemsize * count and count:
        check_limit(count, MOST_TRIANGLES, "triangles")
        corners = np.frombuffer(content, FACET, count, 84)["corners"]
    elif b"facet" in content[:4096].replace(b"\0", b"").lower():
        content = plain_bytes(content)
        if b"endsolid" not in content[-4096:].lower():
            raise InputError("is cut short: it does not end in endsolid")
        corners = Numbers(content, keyword="vertex").table()
        if corners.shape[1] != 3 or len(corners) % 3:
            raise InputError("its facets are not all triangles")
    else:
        raise InputError("not an STL file, or cut short of the triangles that its header promises")
    corners = corners.reshape(-1, 9)
    corners = corners[np.isfinite(corners).all(axis=1)].reshape(-1, 3)
    # STL lists each vertex once for every triangle that it belongs to.
    surface = Surface(voxel_means(corners, 1e-9) if len(corners) else corners, NO_TRIANGLES)
    if 0 < len(surface.vertices) <= DENSE:
        surface.triangles = KDTree(surface.vertices).query(corners, n_jobs=1)[1].reshape(-1, 3)
    return scan_of([surface], options)
