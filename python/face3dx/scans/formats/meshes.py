"""Meshes through trimesh, with checks for what it would misread or not survive."""

import io
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.geometry import KDTree, voxel_means
from face3dx.scans.companions import referred_to
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import DENSE, NO_TRIANGLES, Surface, scan_of, triangles_in
from face3dx.scans.formats.textures import Textures
from face3dx.scans.json_fields import field_of, items_of
from face3dx.scans.limits import (
    MOST_NESTING,
    MOST_NODES,
    MOST_NUMBERS,
    MOST_POINTS,
    MOST_SCAN_BYTES,
    MOST_TRIANGLES,
    check_limit,
    check_promise,
)
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers, decode, plain_bytes, read_text

COMPRESSIONS = {"KHR_draco_mesh_compression": "Draco", "EXT_meshopt_compression": "meshopt"}


def load_surfaces(
    content: bytes, kind: str, textures: Textures, **settings: bool
) -> Iterator[Surface]:
    """Each placed geometry of a file."""
    import trimesh

    scene = trimesh.load_scene(
        io.BytesIO(content),
        kind,
        textures,
        process=False,
        skip_materials=not textures.wanted,
        **settings,
    )
    textures.check()
    for node in scene.graph.nodes_geometry:
        pose, name = scene.graph[node]
        geometry = scene.geometry[name]
        if isinstance(geometry, trimesh.Trimesh | trimesh.PointCloud) and len(geometry.vertices):
            if geometry.vertices.shape[1:] != (3,):
                raise InputError("its vertices are not rows of x, y and z")
            triangles = np.asarray(getattr(geometry, "faces", ()), np.int64).reshape(-1, 3)
            paint = _paint(geometry.visual, textures)
            yield Surface(np.asarray(geometry.vertices), triangles, *paint).placed(pose)


def _paint(visual: Any, textures: Textures) -> tuple[Array | None, ...]:
    """The colours, texture coordinates and texture."""
    if visual.kind != "texture":
        return (np.asarray(visual.vertex_colors) if visual.kind else None,)
    material = visual.material
    image = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
    # trimesh stands in a tiny grey image for a texture that it could not find.
    texture = textures.pixels(image) if image is not None and min(image.size) > 2 else None
    return visual.vertex_attributes.get("color"), visual.uv, texture


def read_stl(path: Path, options: Options) -> Scan:
    from trimesh.exchange.stl import load_stl

    content = path.read_bytes()
    count = int.from_bytes(content[80:84], "little")
    if len(content) >= 84 + 50 * count and count:
        check_limit(count, MOST_TRIANGLES, "triangles")
        corners = load_stl(io.BytesIO(content[: 84 + 50 * count]))["vertices"]
    elif b"facet" in content[:4096].replace(b"\0", b"").lower():
        # As lines of numbers, since trimesh takes a file that was cut short for an empty one.
        content = plain_bytes(decode(content))
        if b"endsolid" not in content[-4096:].lower():
            raise InputError("is cut short: it does not end in endsolid")
        corners = Numbers(content, keyword="vertex").table()
    else:
        raise InputError("not an STL file, or cut short of the triangles that its header promises")
    if corners.shape[1] != 3 or len(corners) % 3:
        raise InputError("its facets are not all triangles")
    corners = corners.reshape(-1, 3, 3)
    corners = corners[np.isfinite(corners).all(axis=(1, 2))].reshape(-1, 3)
    return scan_of([_joined(corners)], options)


def _joined(corners: Array) -> Surface:
    """STL lists each vertex once for every triangle that it belongs to."""
    if not len(corners):
        return Surface(corners, NO_TRIANGLES)
    vertices = voxel_means(corners, 1e-9)
    if len(vertices) > DENSE:
        return Surface(vertices, NO_TRIANGLES)
    return Surface(vertices, KDTree(vertices).query(corners, n_jobs=1)[1].reshape(-1, 3))


def read_off(path: Path, options: Options) -> Scan:
    """As lines of numbers, since trimesh drops the colours."""
    text = plain_bytes(read_text(path, MOST_SCAN_BYTES))
    header = re.match(rb"(?:\s|#.*)*+(?:ST)?(C?)(N?)OFF(?:\s|#.*)*+(\d+)\s+(\d+).*", text)
    if not header:
        raise InputError("not an OFF file, which starts with OFF and its counts")
    count, polygons = int(header[3]), int(header[4])
    check_limit(count, MOST_POINTS, "points")
    rows = Numbers(text, header.end())
    check_promise(count + polygons, len(rows.lengths), "rows")
    table = rows.table(stop=count)
    first = 6 if header[2] else 3
    colors = table[:, first : first + 3] if header[1] and table.shape[1] >= first + 3 else None
    return scan_of([Surface(table[:, :3], triangles_in(rows, count, polygons), colors)], options)


def read_gltf(path: Path, options: Options) -> Scan:
    content = description = path.read_bytes()
    kind = "glb" if content.startswith(b"glTF") else "gltf"
    if kind == "glb" and len(content) >= 20:
        size, length = struct.unpack_from("<8xII", content)
        check_promise(size, len(content), "bytes")
        description = content[20 : 20 + length]
    elif path.suffix.lower() == ".glb":
        raise InputError("not a GLB file, which starts with glTF")
    _check_gltf(json.loads(description), path)
    return scan_of(load_surfaces(content, kind, Textures(path, options)), options)


def _check_gltf(scene: Any, path: Path) -> None:
    for extension in COMPRESSIONS.keys() & items_of(scene, "extensionsRequired", str):
        raise InputError(f"is compressed with {COMPRESSIONS[extension]}. Export it without that.")
    for uri in (field_of(buffer, "uri", str, "") for buffer in items_of(scene, "buffers", dict)):
        if uri and "base64," not in uri and not referred_to(path, uri):
            raise InputError(f"its points are in {uri}, which is not in its folder")
    # Views and accessors are copied, and may all stand for the same bytes.
    check_limit(_total(scene, "bufferViews", "byteLength"), MOST_SCAN_BYTES, "bytes")
    check_limit(_total(scene, "accessors", "count"), MOST_NUMBERS // 2, "values")

    nodes = items_of(scene, "nodes", dict)
    sizes = [len(items_of(mesh, "primitives", dict)) for mesh in items_of(scene, "meshes", dict)]
    check_limit(len(nodes) + sum(sizes), MOST_NODES, "nodes")
    roots = items_of(scene, "scenes", dict)
    level = [_at(nodes, index, "node") for root in roots for index in items_of(root, "nodes", int)]
    depth, placed = 0, 0
    while level:
        parts = (_at(sizes, field_of(n, "mesh", int), "mesh") for n in level if "mesh" in n)
        check_limit(depth := depth + 1, MOST_NESTING, "nested nodes")
        check_limit(placed := placed + len(level) + sum(parts), MOST_NODES, "nodes")
        check_limit(sum(len(field_of(n, "children", list, [])) for n in level), MOST_NODES, "nodes")
        level = [_at(nodes, index, "node") for n in level for index in items_of(n, "children", int)]


def _total(scene: Any, items: str, size: str) -> int:
    return sum(abs(field_of(item, size, int)) for item in items_of(scene, items, dict))


def _at(items: list[Any], index: int, thing: str) -> Any:
    if not 0 <= index < len(items):
        raise InputError(f"refers to {thing} {index}, which is not there")
    return items[index]
