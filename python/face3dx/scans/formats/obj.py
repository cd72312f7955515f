"""Wavefront OBJ, and the diffuse maps of its material libraries."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import DENSE, NO_TRIANGLES, Surface, fans, scan_of
from face3dx.scans.formats.textures import Texture, Textures
from face3dx.scans.limits import (
    MOST_MATERIALS,
    MOST_NOTE_BYTES,
    MOST_TRIANGLES,
    check_limit,
)
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers, plain_bytes, read_text

PIECE = 2**18  # bytes of faces at a time, whose numbers then fit the cache
MAP_OPTION = re.compile(
    r"(?<!\S)-(?:([ost]|mm)((?:\s+[-+]?\.?\d++\.?\d*+(?:e[-+]?\d+)?(?!\S)){1,3})"
    r"|(clamp|blend[uv]|bm|boost|cc|imfchan|texres|type|colorspace)\s+(\S+))"
)


def read_obj(path: Path, options: Options) -> Scan:
    return scan_of([_surface(path, Textures(path, options))], options)


def _surface(path: Path, textures: Textures) -> Surface:
    text = plain_bytes(path.read_bytes())
    text = text.replace(b"\\\n", b" ") if b"\\" in text else text
    vertices, uv = Numbers(text, keyword="v"), Numbers(text, keyword="vt")
    table = vertices.table()
    surface = Surface(table[:, :3], NO_TRIANGLES, table[:, 3:6] if table.shape[1] > 5 else None)
    changes = {0: ""} | dict(_statements(text, b"usemtl"))
    places = {name: place for place, name in enumerate(dict.fromkeys(changes.values()))}
    check_limit(len(places), MOST_MATERIALS, "materials")
    if len(uv.lengths):
        maps = dict(_diffuse_maps(text, textures))
        surface.textures = [_texture(maps.get(name, ""), textures) for name in places]
    if len(table) > DENSE and not any(surface.textures):
        return surface
    materials = np.array([places[name] for name in changes.values()], np.int16)
    starts, pieces = np.array([*changes]), []
    for corners, lines in _faces(text, vertices.starts, uv.starts):
        material = materials[starts.searchsorted(lines, "right") - 1]
        if (bare := corners[1] == -1).any():
            material[bare.any(axis=1)], corners[1, bare] = -1, 0
        pieces.append((*corners, material))
    if any(surface.textures):  # some texture points may have a third number
        firsts = np.cumsum(uv.lengths) - uv.lengths
        surface.uv = np.column_stack(
            [uv.values[firsts + i] for i in range(min(2, uv.lengths.min()))]
        )
    del text, vertices, uv  # a dense mesh's text has half a gigabyte
    joined = map(np.concatenate, zip(*pieces, strict=True))
    surface.triangles, surface.uv_corners, surface.materials = joined
    return surface


def _faces(text: bytes, *lists: Array) -> Iterator[tuple[Array, Array]]:
    """The triangles' vertices and texture points, or -1, as (2, n, 3), and their lines' starts."""
    start = count = 0
    while start <= len(text):
        end = text.find(b"\n", start + PIECE) % (len(text) + 1)
        rows = Numbers(text, start, end, delimiter="/", keyword="f", cells_per_word=2)
        indices, sizes = rows.values.reshape(-1, 2), rows.lengths // 2
        if (backwards := indices < 0).any():  # these count from the face's own line
            above = np.column_stack([starts.searchsorted(rows.starts) for starts in lists])
            indices += backwards * (above.repeat(sizes, axis=0) + 1)
        corners, polygons = fans(np.cumsum(sizes) - sizes, sizes)
        check_limit(count := count + len(corners), MOST_TRIANGLES, "triangles")
        indices = np.fmin(np.fmax(indices, 0), 2**30).T.astype(np.int32, order="C") - 1
        yield indices.take(corners, axis=1), rows.starts[polygons]
        start = end + 1


def _statements(text: bytes, keyword: bytes) -> Iterator[tuple[int, str]]:
    """The end of each such line, and its argument. Numbers have no l, which is quick to find."""
    end = 0
    while (at := text.find(b"l", end)) >= 0:
        start, end = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at) % (len(text) + 1)
        first, *rest = text[start:end].partition(b" #")[0].strip().split(maxsplit=1) or [b""]
        if first == keyword:
            yield end, b"".join(rest).decode()


def _diffuse_maps(text: bytes, textures: Textures) -> Iterator[tuple[str, str]]:
    """By material. A line names one library, with spaces in its name, or several."""
    lines = {line: None for _, line in _statements(text, b"mtllib")}
    names = [name for line in lines for name in dict.fromkeys([line, *line.split()])]
    check_limit(len(names), MOST_MATERIALS, "material libraries")
    material = ""
    for library in dict.fromkeys(filter(None, map(textures.find, names))):
        content = read_text(library, MOST_NOTE_BYTES) if library.stat().st_size else ""
        for line in content.replace("\xa0", " ").rstrip("\x1a").splitlines():
            keyword, *rest = line.partition(" #")[0].strip().split(maxsplit=1) or [""]
            if keyword.lower() == "newmtl":
                material = "".join(rest)
            elif keyword.lower() == "map_kd":
                yield material, "".join(rest)


def _texture(statement: str, textures: Textures) -> Texture | None:
    given = {
        a or b: (numbers + word).split() for a, numbers, b, word in MAP_OPTION.findall(statement)
    }

    def pair(option: str, *default: float) -> tuple[float, ...]:
        numbers = [*map(float, given.get(option, ()))]
        return (*numbers, *default[len(numbers) :])[:2]

    return textures.named(
        MAP_OPTION.sub("", statement).strip(),
        transform=np.column_stack([np.diag(pair("s", 1, 1)), pair("o", 0, 0)]),
        wraps=("clamp" if given.get("clamp") == ["on"] else "repeat",) * 2,
        base_and_gain=pair("mm", 0, 1),
    )
