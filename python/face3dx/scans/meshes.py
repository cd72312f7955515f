"""Meshes and point clouds, in the formats that trimesh reads."""

import io
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.scans.images import check_pixels
from face3dx.scans.limits import MOST_SCAN_BYTES
from face3dx.scans.sampling import SurfaceSamples, sample_spacing
from face3dx.scans.scan import as_colors
from face3dx.scans.tables import read_text

MESH_SUFFIXES = (".ply", ".obj", ".stl", ".off", ".glb", ".gltf", ".xyz")


def read_mesh(path: Path, unit: str | None) -> tuple[Array, Array | None]:
    """Points and colours. Triangles that are coarser than a face's detail are sampled."""
    parts = list(_parts(path))
    if not parts:
        raise InputError("holds no points")
    spacing = sample_spacing([(vertices, triangles) for vertices, triangles, _ in parts], unit)
    points, colors = [], []
    for vertices, triangles, visual in parts:
        samples = SurfaceSamples(vertices, triangles, spacing)
        points.append(samples.of(vertices))
        colors.append(_colors(visual, samples))
    if all(part is None for part in colors):
        return np.concatenate(points), None
    filled = [
        np.zeros(placed.shape, np.uint8) if part is None else part
        for placed, part in zip(points, colors, strict=True)
    ]
    return np.concatenate(points), np.concatenate(filled)


def _parts(path: Path) -> Iterator[tuple[Array, Array, Any]]:
    """The vertices, triangles and appearance of each placed geometry."""
    import trimesh

    class SameFolder(trimesh.resolvers.FilePathResolver):
        """A mesh may name any path or address as its texture; only its own folder is read."""

        def get(self, name: str) -> bytes:
            folder, written = path.parent.resolve(), PureWindowsPath(name.strip())
            for place in (folder / written.as_posix(), folder / written.name):
                if place.resolve().is_relative_to(folder) and place.is_file():
                    return place.read_bytes()
            raise FileNotFoundError(f"{name} is not in the folder of the mesh")

    is_text = path.suffix.lower() in (".obj", ".off", ".xyz")
    opened = io.StringIO(read_text(path, MOST_SCAN_BYTES), None) if is_text else path.open("rb")
    with opened as file, np.errstate(all="ignore"):
        scene = trimesh.load_scene(
            file, path.suffix.lower()[1:], resolver=SameFolder(str(path)), process=False
        )
    for node in scene.graph.nodes_geometry:
        pose, name = scene.graph[node]
        geometry = scene.geometry[name]
        if isinstance(geometry, trimesh.Trimesh | trimesh.PointCloud) and len(geometry.vertices):
            _check_complete(geometry.metadata.get("_ply_raw", {}))
            vertices = np.asarray(geometry.vertices)
            if not np.array_equal(pose, np.eye(4)):
                vertices = vertices @ pose[:3, :3].T + pose[:3, 3]
            triangles = np.asarray(getattr(geometry, "faces", ()), np.int64).reshape(-1, 3)
            if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(vertices):
                raise InputError("a triangle refers to a vertex that is not there")
            yield vertices, triangles, geometry.visual


def _check_complete(ply_elements: dict[str, Any]) -> None:
    """trimesh reads a text PLY that was cut short as far as it goes."""
    for name, element in ply_elements.items():
        columns = element.get("data")
        if isinstance(columns, dict) and any(len(c) < element["length"] for c in columns.values()):
            raise InputError(f"ends before the {element['length']:,} {name} rows of its header")


def _colors(visual: Any, samples: SurfaceSamples) -> Array | None:
    if visual.kind == "texture":
        material = visual.material
        image = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
        # trimesh stands in a tiny grey image for a texture that it could not find.
        if image is not None and visual.uv is not None and min(image.size) > 2:
            return _look_up(np.asarray(check_pixels(image).convert("RGB")), samples.of(visual.uv))
        per_vertex = visual.vertex_attributes.get("color")
    else:
        per_vertex = visual.vertex_colors if visual.kind else None
    if per_vertex is None or len(per_vertex) != samples.vertices:
        return None
    return as_colors(samples.of(np.asarray(per_vertex)[:, :3]), (len(samples),))


def _look_up(texture: Array, uv: Array) -> Array:
    uv = np.nan_to_num(uv[:, :2], posinf=0, neginf=0)
    uv = np.where((uv < 0) | (uv > 1), uv % 1, uv)
    height, width = texture.shape[:2]
    rows = np.minimum((1 - uv[:, 1]) * height, height - 1).astype(int)
    return texture[rows, np.minimum(uv[:, 0] * width, width - 1).astype(int)]
