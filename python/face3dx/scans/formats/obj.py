"""Wavefront OBJ. A dense mesh goes past trimesh, which needs ten times a text's size in memory."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.scans.formats.meshes import load_surfaces
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import (
    DENSE,
    NO_TRIANGLES,
    Surface,
    check_indices,
    look_up,
    scan_of,
)
from face3dx.scans.formats.textures import Textures
from face3dx.scans.limits import MOST_MATERIALS, MOST_POINTS, MOST_SCAN_BYTES, check_limit
from face3dx.scans.scan import Scan, as_colors
from face3dx.scans.text import Numbers, plain_bytes, read_text

PIECE = 2**25  # bytes of faces at a time


def read_obj(path: Path, options: Options) -> Scan:
    text = _tidy(plain_bytes(read_text(path, MOST_SCAN_BYTES)))
    check_limit(text.count(b"\nv "), MOST_POINTS, "points")
    table, textures = Numbers(text, keyword="v").table(), Textures(path, options)
    colors = table[:, 3:6].copy() if table.shape[1] >= 6 else None
    check_limit(len(set(re.findall(rb"\nusemtl .*", text))), MOST_MATERIALS, "materials")
    if len(table) <= DENSE and 0 < text.count(b"\nf ") <= 4 * DENSE:
        if colors is not None and not _has_texture(text, textures, options):
            text = re.sub(rb"\nvt .*|\nusemtl .*|/\S*", b"", text)  # or trimesh drops the colours
        return scan_of(_checked(load_surfaces(text, "obj", textures)), options)
    if options.color is not False and _has_texture(text, textures, options):
        colors = _texture_at_vertices(text, len(table), textures, options.image())
        options = Options(None, None, None, options.unit)
    return scan_of([Surface(table[:, :3], NO_TRIANGLES, colors)], options)


def _tidy(text: bytes) -> bytes:
    """trimesh passes over lines with an indent or tabs, and misreads relative indices."""
    text = re.sub(rb"\n +", b"\n", text.replace(b"\t", b" ").replace(b"\\\n", b" "))
    text = re.sub(rb"#(?<!\S#).*", b"", text).lstrip(b" ")
    if not re.search(rb"\nf +-", text):
        return text
    counts, lines = {b"v": 0, b"vt": 0, b"vn": 0}, text.split(b"\n")
    for number, line in enumerate(lines):
        keyword, *corners = line.split() or [b""]
        if keyword in counts:
            counts[keyword] += 1
        elif keyword == b"f":
            lines[number] = b" ".join([b"f", *(_absolute(c, counts) for c in corners)])
    return b"\n".join(lines)


def _absolute(corner: bytes, counts: dict[bytes, int]) -> bytes:
    return b"/".join(
        b"%d" % (count + 1 + int(index)) if index.startswith(b"-") else index
        for index, count in zip(corner.split(b"/"), counts.values(), strict=False)
    )


def _checked(surfaces: Iterator[Surface]) -> Iterator[Surface]:
    try:
        yield from surfaces
    except IndexError:
        raise InputError("a polygon refers to a vertex that is not there") from None


def _texture_names(text: bytes, textures: Textures) -> dict[str, str]:
    """By material."""
    library = re.search(rb"mtllib (.*)", text)
    if not (library and textures.wanted and textures.find(library[1].decode())):
        return {}
    names, material = {}, ""
    for line in textures.get(library[1].decode()).decode(errors="replace").splitlines():
        keyword, *rest = line.split(maxsplit=1) or [""]
        if keyword.lower() == "newmtl":
            material = "".join(rest).strip()
        elif keyword.lower() == "map_kd":
            names[material] = "".join(rest)
    return names


def _has_texture(text: bytes, textures: Textures, options: Options) -> bool:
    names = _texture_names(text, textures).values()
    return b"\nvt " in text and bool(options.color or any(map(textures.find, names)))


def _texture_at_vertices(text: bytes, count: int, textures: Textures, named: Array | None) -> Array:
    """Each vertex takes the colour of one of the corners that meet there."""
    names, uv = _texture_names(text, textures), Numbers(text, keyword="vt").table(2)
    colors = np.zeros((count, 3), np.uint8)
    for material, start, end in _pieces(text):
        texture = named
        if texture is None and material in names:
            texture = textures.named(names[material])
        corner = re.compile(rb"\nf +(\d+/\d\S*)").search(text, start, end)
        if texture is not None and corner:
            faces = Numbers(text, start, end, "/", "f").values - 1
            vertices, places = faces.reshape(-1, corner[1].count(b"/") + 1).T[:2]
            vertices, first = np.unique(check_indices(vertices, count), return_index=True)
            places = check_indices(places[first], len(uv), "texture point")
            colors[vertices] = as_colors(look_up(texture, uv[places]), vertices.shape)
    return colors


def _pieces(text: bytes) -> Iterator[tuple[str, int, int]]:
    """Runs of whole lines that share a material."""
    changes = [(use.end(), use[1].strip().decode()) for use in re.finditer(rb"\nusemtl (.*)", text)]
    ends = [start for start, _ in changes] + [len(text)]
    for (start, material), last in zip([(0, ""), *changes], ends, strict=True):
        while start < last:
            end = text.find(b"\n", start + PIECE, last)
            yield material, start, (start := last if end < 0 else end)
