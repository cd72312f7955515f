"""glTF 2.0, as text or as GLB: the default scene's meshes, with their base colours."""

import base64
import json
import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.arrays import Array, unit_vectors
from face3dx.errors import InputError
from face3dx.files import checked_file
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import NO_TRIANGLES, Surface, check_indices, scan_of
from face3dx.scans.formats.textures import Texture, Textures
from face3dx.scans.json_fields import field_of, items_of, numbers_of
from face3dx.scans.limits import (
    MOST_NESTING,
    MOST_NODES,
    MOST_NUMBERS,
    MOST_SCAN_BYTES,
    check_limit,
    check_promise,
)
from face3dx.scans.scan import Scan
from face3dx.scans.text import decode

GLOSSY, TRANSFORM, WEBP = (
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_texture_transform",
    "EXT_texture_webp",
)
EXTENSIONS = (GLOSSY, TRANSFORM, WEBP, "KHR_mesh_quantization", "KHR_materials_unlit")
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
WRAPS = {33071: "clamp", 33648: "mirror"}
TRIANGLES, STRIP, FAN = 4, 5, 6


def read_gltf(path: Path, options: Options) -> Scan:
    text, binary = path.read_bytes(), b""
    if text.startswith(b"glTF") and len(text) >= 20:
        size, length = struct.unpack_from("<8xII", text)
        check_promise(size, len(text), "bytes")
        text, binary = text[20 : 20 + length], text[28 + length :]
    elif path.suffix.lower() == ".glb":
        raise InputError("not a GLB file, which starts with glTF")
    root = json.loads(decode(text))
    for name in items_of(root, "extensionsRequired", str):
        if name not in EXTENSIONS:
            what = "Draco or meshopt compression" if name.endswith("compression") else "it"
            raise InputError(f"needs the extension {name}. Export it without {what}.")
    return scan_of(Document(root, binary, Textures(path, options)).surfaces(), options)


class Document:
    def __init__(self, root: Any, binary: bytes, textures: Textures) -> None:
        self.root, self.textures, self.visited, self.bytes_read = root, textures, 0, 0
        self.view, self.array = cache(self._view), cache(self._array)  # parts may share them
        self.content = cache(self._content)
        # Accessors need no buffer, or may all stand for the same bytes.
        counts = (abs(field_of(one, "count", int)) for one in items_of(root, "accessors", dict))
        check_limit(sum(counts), MOST_NUMBERS // 2, "values")
        uris = [field_of(buffer, "uri", str, "") for buffer in items_of(root, "buffers", dict)]
        self.buffers = [self._counted(self._content(uri)) if uri else binary for uri in uris]

    def surfaces(self) -> Iterator[Surface]:
        nodes = range(len(items_of(self.root, "nodes", dict)))
        if items_of(self.root, "scenes", dict):
            scene = self._at("scenes", field_of(self.root, "scene", int, 0))
            return self._below(items_of(scene, "nodes", int), np.eye(4), 0)
        children = {i for node in nodes for i in items_of(self._at("nodes", node), "children", int)}
        return self._below([node for node in nodes if node not in children], np.eye(4), 0)

    def _below(self, nodes: list[int], above: Array, depth: int) -> Iterator[Surface]:
        check_limit(depth, MOST_NESTING, "nested nodes")
        for node in (self._at("nodes", index) for index in nodes):
            mesh = self._at("meshes", node["mesh"]) if "mesh" in node else {}
            primitives, pose = items_of(mesh, "primitives", dict), above @ _pose(node)
            self.visited += 1 + len(primitives)
            check_limit(self.visited, MOST_NODES, "nodes")
            yield from (self._surface(primitive).placed(pose) for primitive in primitives)
            yield from self._below(items_of(node, "children", int), pose, depth + 1)

    def _surface(self, primitive: Any) -> Surface:
        attributes, mode = field_of(primitive, "attributes", dict), primitive.get("mode", TRIANGLES)
        surface = Surface(self.array(field_of(attributes, "POSITION", int)), NO_TRIANGLES)
        if surface.vertices.shape[1] != 3:
            raise InputError("its vertices are not rows of x, y and z")
        listed = np.arange(len(surface.vertices))
        if "indices" in primitive:
            listed = self.array(field_of(primitive, "indices", int)).ravel()
        if mode == TRIANGLES:
            surface.triangles = listed[: len(listed) // 3 * 3].reshape(-1, 3)
        elif mode in (STRIP, FAN):
            first = listed[:-2] if mode == STRIP else listed[:1].repeat(len(listed[2:]))
            surface.triangles = np.column_stack([first, listed[1:-1], listed[2:]])
        if "COLOR_0" in attributes:
            surface.colors = self.array(field_of(attributes, "COLOR_0", int))
        material = self._at("materials", primitive["material"]) if "material" in primitive else {}
        texture, uv_set = self._texture(material)
        if (name := f"TEXCOORD_{uv_set}") in attributes:
            surface.uv, surface.textures = self.array(field_of(attributes, name, int)), [texture]
        return surface

    def _texture(self, material: Any) -> tuple[Texture | None, int]:
        """With its set of uv. Scanners that bake their lighting may make the texture emissive."""
        info = (
            _inside(material, "pbrMetallicRoughness", "baseColorTexture")
            or _inside(material, "extensions", GLOSSY, "diffuseTexture")
            or _inside(material, "emissiveTexture")
        )
        texture = self._at("textures", info.get("index")) if info else {}
        source = (texture | _inside(texture, "extensions", WEBP)).get("source")
        image = self._at("images", source) if source is not None and self.textures.wanted else {}
        uri, moved = field_of(image, "uri", str, ""), _inside(info, "extensions", TRANSFORM)
        content = self.content(uri) if uri.startswith("data:") else uri
        sampler = self._at("samplers", texture["sampler"]) if "sampler" in texture else {}
        cos, sin = (f(numbers_of(moved, "rotation", 0)[0]) for f in (np.cos, np.sin))
        linear = np.array([[cos, sin], [-sin, cos]]) * numbers_of(moved, "scale", 1, 1)
        transform = np.column_stack([linear, numbers_of(moved, "offset", 0, 0)])
        return self.textures.named(
            self.view(field_of(image, "bufferView", int)) if "bufferView" in image else content,
            transform=transform * [[1], [-1]] + [[0, 0, 0], [0, 0, 1]],  # its v points down
            wraps=tuple(WRAPS.get(field_of(sampler, f"wrap{t}", int, 0), "repeat") for t in "ST"),
        ), field_of(info | moved, "texCoord", int, 0)

    def _array(self, index: int) -> Array:
        accessor = self._at("accessors", index)
        width = WIDTHS.get(field_of(accessor, "type", str), 0)
        values = self._rows(accessor, accessor, field_of(accessor, "count", int), width)
        if sparse := _inside(accessor, "sparse"):
            count, indices = field_of(sparse, "count", int), _inside(sparse, "indices")
            places = check_indices(self._rows(indices, indices, count, 1)[:, 0], len(values))
            values = values.copy()
            values[places] = self._rows(_inside(sparse, "values"), accessor, count, width)
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values

    def _rows(self, place: Any, typed: Any, count: int, width: int) -> Array:
        kind = COMPONENTS.get(field_of(typed, "componentType", int))
        if not kind or not width or count < 1:
            raise InputError("an accessor has a wrong type or count")
        if "bufferView" not in place:
            return np.zeros((count, width), kind)
        view, start = field_of(place, "bufferView", int), abs(field_of(place, "byteOffset", int, 0))
        size, content = np.dtype(kind).itemsize, self.view(view)
        stride = abs(field_of(self._at("bufferViews", view), "byteStride", int, 0)) or size * width
        check_promise(start + stride * (count - 1) + size * width, len(content), "bytes")
        return np.ndarray((count, width), kind, content, start, (stride if count > 1 else 0, size))

    def _view(self, index: int) -> bytes:
        view = self._at("bufferViews", index)
        self._at("buffers", view.get("buffer"))
        start, size = field_of(view, "byteOffset", int, 0), field_of(view, "byteLength", int)
        return self._counted(self.buffers[view["buffer"]][start : start + size])

    def _content(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2].encode())
        if not (file := self.textures.find(uri)):
            raise InputError(f"its points are in {uri!r:.200}, which is not in its folder")
        return checked_file(file, MOST_SCAN_BYTES).read_bytes()

    def _counted(self, content: bytes) -> bytes:
        self.bytes_read += len(content)
        check_limit(self.bytes_read, 2 * MOST_SCAN_BYTES, "bytes of buffers and views")
        return content

    def _at(self, kind: str, index: Any) -> dict[str, Any]:
        items: list[Any] = field_of(self.root, kind, list, [])
        if not (
            isinstance(index, int) and 0 <= index < len(items) and isinstance(items[index], dict)
        ):
            thing = kind.replace("meshes", "mesh").removesuffix("s")
            raise InputError(f"refers to {thing} {index!r:.20}, which is not there")
        return items[index]


def _inside(parent: Any, *names: str) -> dict[str, Any]:
    for name in names:
        parent = field_of(parent, name, dict, {})
    return parent


def _pose(node: Any) -> Array:
    pose = numbers_of(node, "matrix", *np.eye(4).flat).reshape(4, 4).T
    if "matrix" not in node:
        quaternion = unit_vectors(numbers_of(node, "rotation", 0, 0, 0, 1))
        cross = np.cross(np.eye(3), quaternion[:3])
        turn = np.eye(3) + 2 * (quaternion[3] * cross + cross @ cross)
        pose[:3, :3] = turn * numbers_of(node, "scale", 1, 1, 1)
        pose[:3, 3] = numbers_of(node, "translation", 0, 0, 0)
    return pose
