"""VRML 97 and 1.0: faces and points, with their transforms, colours and textures."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from face3dx.arrays import Array, unit_vectors
from face3dx.errors import InputError
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import NO_TRIANGLES, Surface, check_indices, fans, scan_of
from face3dx.scans.formats.textures import Textures
from face3dx.scans.formats.vrml_syntax import Node, Parser
from face3dx.scans.limits import MOST_NESTING, MOST_NODES, check_limit
from face3dx.scans.scan import Scan
from face3dx.scans.text import plain_bytes, read_unzipped

# In VRML 1, these nodes set what VRML 97 gives as fields of a shape.
STATE = {"Coordinate3": "coord", "TextureCoordinate2": "texCoord", "Texture2": "texture"}


def read_vrml(path: Path, options: Options) -> Scan:
    text = plain_bytes(read_unzipped(path))
    if not (version := re.match(rb"\s*#\s*VRML V?(\d)", text, re.IGNORECASE)):
        raise InputError("not a VRML file, which starts with #VRML")
    scene = Scene(Textures(path, options), is_old=version[1] == b"1")
    return scan_of(scene.surfaces(Parser(text).scene(), np.eye(4), {}, 0), options)


class Scene:
    def __init__(self, textures: Textures, is_old: bool) -> None:
        self.textures, self.is_old, self.visited = textures, is_old, 0

    def surfaces(
        self, group: Node, pose: Array, state: dict[str, Node], depth: int
    ) -> Iterator[Surface]:
        check_limit(depth, MOST_NESTING, "nested nodes")
        for node in _shown(group):
            self.visited += 1  # with USE, a few lines can stand for countless nodes
            check_limit(self.visited, MOST_NODES, "nodes")
            if node.kind == "Shape":
                geometry = node.node("geometry")
                parts = {name: geometry.node(name) for name in ("coord", "texCoord", "color")}
                parts["texture"] = node.node("appearance").node("texture")
                yield from self._shape(geometry, parts, pose)
            elif not self.is_old:
                moved = pose @ _pose(node) if node.kind == "Transform" else pose
                yield from self.surfaces(node, moved, state, depth + 1)
            elif node.kind in STATE:
                state = state | {STATE[node.kind]: node}
            elif node.kind in ("Transform", "MatrixTransform", "Translation", "Rotation", "Scale"):
                pose = pose @ _pose(node)
            else:
                yield from self._shape(node, state, pose)
                yield from self.surfaces(node, pose, state, depth + 1)

    def _shape(self, geometry: Node, parts: dict[str, Node], pose: Array) -> Iterator[Surface]:
        if geometry.kind not in ("IndexedFaceSet", "PointSet"):
            return
        coord, places, color, image = (
            parts.get(name, Node("")) for name in ("coord", "texCoord", "color", "texture")
        )
        vertices, colors = _rows(coord, "point", 3), _rows(color, "color", 3)
        listed = geometry.numbers("coordIndex")
        if not len(listed):
            yield Surface(vertices, NO_TRIANGLES, colors).placed(pose)
            return
        ends = np.r_[np.flatnonzero(listed < 0), len(listed)]
        starts = np.r_[0, ends[:-1] + 1]
        corners, polygons = fans(starts, ends - starts)

        def indices(*names: str) -> Array:
            given = max((geometry.numbers(name) for name in names), key=len)
            if 0 < len(given) <= corners.max(initial=0):
                raise InputError(f"{names[0]} is shorter than coordIndex")
            return given[corners] if len(given) else listed[corners]

        uv, urls = _rows(places, "point", 2), image.words("url") + image.words("filename")
        texture = next(filter(None, map(self.textures.named, [*urls, ""])), None)
        surface = Surface(vertices, listed[corners])
        if len(uv) and texture:
            surface.uv, surface.textures = uv, [texture]
            surface.uv_corners = indices("texCoordIndex", "textureCoordIndex")
        elif len(colors) and geometry.words("colorPerVertex") == ["FALSE"]:
            given = geometry.numbers("colorIndex")
            chosen = (
                given[check_indices(polygons, len(given), "colour")] if len(given) else polygons
            )
            surface.colors, surface.color_corners = colors, chosen[:, None].repeat(3, axis=1)
        elif len(colors):
            surface.colors, surface.color_corners = colors, indices("colorIndex")
        yield surface.placed(pose)


def _shown(group: Node) -> list[Node]:
    """The children; of alternatives, the chosen one or the most detailed."""
    children = group.nodes("children") + group.nodes("level") + group.nodes("choice")
    if group.kind == "Switch":
        choice = int(max(group.numbers("whichChoice", -1)[0], group.numbers("whichChild", -1)[0]))
        return children[choice : choice + 1] if choice >= 0 else []
    return children[:1] if group.kind == "LOD" else children


def _rows(node: Node, name: str, width: int) -> Array:
    numbers = node.numbers(name)
    if len(numbers) % width:
        raise InputError(f"the {len(numbers):,} numbers of a {node.kind} are not rows of {width}")
    return numbers.reshape(-1, width)


def _pose(node: Node) -> Array:
    """ISO/IEC 14772-1, 6.52: T · C · R · SR · S · −SR · −C."""
    if "matrix" in node.fields:
        return node.numbers("matrix", *np.eye(4).flat).reshape(4, 4).T
    scale = node.numbers("scale", 1, 1, 1) * node.numbers("scaleFactor", 1, 1, 1)
    turn, axes = (_rotation(node.numbers(n, 0, 0, 1, 0)) for n in ("rotation", "scaleOrientation"))
    centre, pose = node.numbers("center", 0, 0, 0), np.eye(4)
    pose[:3, :3] = turn @ (axes * scale) @ axes.T
    pose[:3, 3] = node.numbers("translation", 0, 0, 0) + centre - pose[:3, :3] @ centre
    return pose


def _rotation(axis_and_angle: Array) -> Array:
    """By Rodrigues's formula."""
    cross, angle = np.cross(np.eye(3), unit_vectors(axis_and_angle[:3])), axis_and_angle[3]
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
