"""PLY. A text file's numbers are read as a binary one's are, with every type a double."""

import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError, log
from face3dx.scans.formats.columns import by_name, colors_in
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import DENSE, NO_TRIANGLES, Surface, fans, scan_of
from face3dx.scans.formats.textures import Texture, Textures
from face3dx.scans.limits import (
    MOST_MATERIALS,
    MOST_POINTS,
    MOST_TRIANGLES,
    check_limit,
    check_promise,
)
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers, plain_bytes

LONGEST_HEADER, MOST_PROPERTIES = 2**20, 1000
BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
# PLY's other names for its types are NumPy's too.
TYPES = {"char": "i1", "uchar": "u1", "int": "i4", "uint": "u4", "float": "f4"}
UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t"))


# Each property's type or, for a list, the types of its length and of its items.
Types = dict[str, list[np.dtype]]


@dataclass
class Element:
    name: str
    count: int
    types: Types = field(default_factory=dict)
    # Once read: each property's values, with a list's end to end, and the lists' lengths.
    columns: dict[str, Array] = field(default_factory=dict)
    lengths: dict[str, Array] = field(default_factory=dict)


def read_ply(path: Path, options: Options) -> Scan:
    content = path.read_bytes()
    start = content[:4096].replace(b"\0", b"")
    if not re.match(rb"[\s\x80-\xff]*ply\s", start, re.IGNORECASE):
        raise InputError("not a PLY file, which starts with ply")
    if is_text := bool(re.search(rb"[\r\n]\s*format\s+ascii", start)):
        content = plain_bytes(content)
    elements, images, end = _header(content)
    vertex, face = ({e.name: e for e in elements}.get(n, Element(n, 0)) for n in ("vertex", "face"))
    if not vertex.count:
        raise InputError("holds no points")
    check_limit(vertex.count, MOST_POINTS, "points")
    check_limit(face.count, MOST_TRIANGLES, "triangles")
    check_limit(len(images), MOST_MATERIALS, "textures")
    if is_text:
        _read_text(Numbers(content, end), elements)
    else:
        for element in elements:
            end = _read(content, end, element, element.types)
        # A transfer in text mode adds bytes here and there, and so shifts every later number.
        if not face.count and content[end:].strip(b"\0\r\n\x1a "):
            raise InputError("is longer than its header says")
    textures = Textures(path, options)
    if len(images) > 1 and "texnumber" not in face.columns and textures.wanted:
        log.warning("%s: its faces do not say which of %d textures they have", path, len(images))
        images = []
    return scan_of([_surface(vertex, face, [textures.named(i) for i in images or [""]])], options)


def _surface(vertex: Element, face: Element, textures: list[Texture | None]) -> Surface:
    points, colors = by_name(vertex.columns)
    surface = Surface(points, NO_TRIANGLES, colors, textures=textures)
    for names in UV_NAMES:
        if set(names) <= vertex.columns.keys():
            surface.uv = np.column_stack([vertex.columns[name] for name in names])
    indices = next((name for name in face.lengths if name != "texcoord"), "")
    is_painted = any(textures) or (colors is None and "red" in face.columns)
    if not indices or (vertex.count > DENSE and not is_painted):
        return surface
    sizes, uv_sizes = face.lengths[indices], face.lengths.get("texcoord")
    corners, polygons = fans(np.cumsum(sizes) - sizes, sizes)
    surface.triangles = face.columns[indices].ravel()[corners]
    if colors is None and (face_colors := colors_in(face.columns)) is not None:
        surface.colors, surface.color_corners = face_colors, polygons[:, None].repeat(3, axis=1)
    if uv_sizes is not None and any(textures):
        is_mapped = uv_sizes == 2 * sizes  # a face may have none
        uv = np.zeros((sizes.sum(), 2), np.float32)
        uv[is_mapped.repeat(sizes)] = (
            face.columns["texcoord"].ravel()[is_mapped.repeat(uv_sizes)].reshape(-1, 2)
        )
        numbers = face.columns.get("texnumber", 0) if len(textures) > 1 else 0
        surface.uv, surface.uv_corners = uv, corners
        surface.materials = np.where(is_mapped, numbers, -1).astype(np.int32)[polygons]
    return surface


def _header(content: bytes) -> tuple[list[Element], list[str], int]:
    """The elements, the names of the textures, and where the header ends."""
    end = re.search(rb"end_header[ \t]*(\r?\n|\r|\Z)", content[:LONGEST_HEADER])
    if not end:
        raise InputError("is cut short: its header has no end_header")
    elements: list[Element] = []
    order, textures = "", []
    for number, line in enumerate(content[: end.start()].decode(errors="replace").splitlines(), 1):
        try:
            match line.split():
                case ["format", encoding, *_]:
                    order = BYTE_ORDERS[encoding]
                case ["element", name, count]:
                    elements.append(Element(name, int(np.uint64(count))))
                case ["property", "list", *types, name] if len(types) == 2:
                    elements[-1].types[name.lower()] = [_number_type(order, t) for t in types]
                case ["property", kind, name]:
                    elements[-1].types[name.lower()] = [_number_type(order, kind)]
                case ["element" | "property", *_]:
                    raise ValueError(line)
                case ["comment", note, *_] if note.lower() == "texturefile":
                    textures.append(line.partition(note)[2].strip())
        except LookupError, OverflowError, TypeError, ValueError:
            raise InputError(f"line {number} of its header is wrong: {line[:60]!r}") from None
    return [element for element in elements if element.count and element.types], textures, end.end()


def _number_type(order: str, name: str) -> np.dtype:
    if not re.fullmatch(r"u?(char|short|int(8|16|32|64)?)|float(32|64)?|double", name):
        raise ValueError(name)
    return np.dtype(order + np.dtype(TYPES.get(name, name)).str[1:])


def _read_text(rows: Numbers, elements: list[Element]) -> None:
    """A row may run over several lines, so a lost or added number shows only in the total."""
    body, end = rows.values.view(np.uint8).data, 0
    for element in elements:
        doubles = {name: [np.dtype(float)] * len(types) for name, types in element.types.items()}
        end = _read(body, end, element, doubles)
        for name, types in element.types.items():
            if types[-1].kind != "f":
                element.columns[name] = element.columns[name].astype(types[-1])
    if end < len(body) and rows.lengths[: sum(e.count for e in elements)].sum() != end // 8:
        raise InputError("holds more numbers than its header says")


def _read(body: bytes | memoryview, start: int, element: Element, types: Types) -> int:
    """Fills the element in, and returns its end."""
    check_limit(len(types), MOST_PROPERTIES, "properties")
    least = sum(kinds[0].itemsize for kinds in types.values())
    check_promise(element.count, (len(body) - start) // least, f"rows of {element.name}")
    first, end = _walk(body, start, 1, types)
    if start + element.count * (end - start) <= len(body):  # nearly always, all rows are alike
        fields: list[Any] = []
        for name, kinds in types.items():
            fields += [(f"{name} length", kinds[0])] * (len(kinds) - 1)
            fields += [(name, kinds[-1], tuple(first.get(name, ())))]
        table = np.frombuffer(body, fields, element.count, start)
        if all((table[f"{name} length"] == lengths[0]).all() for name, lengths in first.items()):
            element.columns = {name: table[name] for name in types}
            element.lengths = {name: np.broadcast_to(n, element.count) for name, n in first.items()}
            return start + table.nbytes
    element.lengths, end = _walk(body, start, element.count, types)
    # With each row's lengths known, every byte can be marked with the property that it is part of.
    widths = [
        width
        for name, kinds in types.items()
        for width in (
            kinds[0].itemsize * (len(kinds) - 1),
            kinds[-1].itemsize * element.lengths.get(name, 1),
        )
    ]
    marks = np.tile(np.arange(len(widths), dtype=np.uint16), element.count)
    marks = marks.repeat(np.column_stack(np.broadcast_arrays(*widths)).ravel())
    content = np.frombuffer(body, np.uint8, end - start, start)
    for place, (name, kinds) in enumerate(types.items()):
        element.columns[name] = content[marks == 2 * place + 1].view(kinds[-1])
    return end


def _walk(
    body: bytes | memoryview, at: int, rows: int, types: Types
) -> tuple[dict[str, Array], int]:
    """The lengths of the lists, and the end. Each length must be read to find the next."""
    lists, skipped = [], 0
    lengths: dict[str, list[int]] = {}
    for name, (first, *item) in types.items():
        if item:
            unpack = struct.Struct(first.str[0].replace("|", "<") + first.char).unpack_from
            lists.append(
                (skipped, unpack, first.itemsize, item[0].itemsize, lengths.setdefault(name, []))
            )
        skipped = 0 if item else skipped + first.itemsize
    try:
        for _ in range(rows):
            for before, unpack, width, item_width, found in lists:
                found.append(length := int(unpack(body, at + before)[0]))
                at += before + width + abs(length) * item_width
            at += skipped
    except OverflowError, ValueError, struct.error:
        at = len(body) + 1
    if at > len(body) or any(min(found) < 0 for found in lengths.values()):
        raise InputError("is cut short, or one of its lists has a wrong length")
    return {name: np.array(found) for name, found in lengths.items()}, at
