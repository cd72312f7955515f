"""PLY. trimesh reads meshes with a texture or a colour for each face.

The rest are tables, and are read as such: trimesh refuses binary files that mix triangles and
quads, reads text that was cut short as far as it goes, and takes half a second to import.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError, log
from face3dx.scans.formats.columns import by_name
from face3dx.scans.formats.meshes import load_surfaces
from face3dx.scans.formats.options import Options
from face3dx.scans.formats.surfaces import (
    DENSE,
    NO_TRIANGLES,
    Surface,
    fans,
    scan_of,
    triangles_in,
)
from face3dx.scans.formats.textures import Textures
from face3dx.scans.limits import MOST_POINTS, MOST_TRIANGLES, check_limit, check_promise
from face3dx.scans.scan import Scan
from face3dx.scans.text import Numbers, decode, plain_bytes

LONGEST_HEADER = 2**20
BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
# PLY's other names for its types are NumPy's too.
TYPES = {"char": "i1", "uchar": "u1", "int": "i4", "uint": "u4", "float": "f4"}


@dataclass
class Element:
    name: str
    count: int
    # Each property's type or, for a list, the types of its length and of its items.
    types: dict[str, list[np.dtype]] = field(default_factory=dict)

    @property
    def is_table(self) -> bool:
        return all(len(types) == 1 for types in self.types.values())

    @property
    def row(self) -> np.dtype:
        """With each list as its length alone."""
        return np.dtype([(name, types[0]) for name, types in self.types.items()])


def read_ply(path: Path, options: Options) -> Scan:
    content = path.read_bytes()
    start = content[:4096].replace(b"\0", b"")
    if not re.match(rb"[\s\x80-\xff]*ply\s", start, re.IGNORECASE):
        raise InputError("not a PLY file, which starts with ply")
    if is_text := bool(re.search(rb"[\r\n] *format\s+ascii", start)):
        content = plain_bytes(decode(content))
    elements, names, end = _header(content)
    vertex, face = ({e.name: e for e in elements}.get(name) for name in ("vertex", "face"))
    if not (vertex and vertex.count):
        raise InputError("holds no points")
    check_limit(vertex.count, MOST_POINTS, "points")
    check_limit(face.count if face else 0, MOST_TRIANGLES, "triangles")
    _check_size(content, end, elements, is_text)

    textures, faces = Textures(path, options), face if face and face.count else None
    if textures.wanted and len(names) > 1:  # trimesh would lay the last one on every face
        log.warning(
            "%s: its %d textures were left out. As OBJ or GLB it keeps them", path, len(names)
        )
        textures.wanted = False
    has_texture = options.color or (textures.wanted and names and textures.find(names[0]))
    is_plain = not faces or (
        elements[elements.index(vertex) + 1 :][:1] == [faces]
        and len(next(iter(faces.types.values()), ())) == 2
        and not has_texture
        and "red" not in faces.types.keys() - vertex.types.keys()
    )
    if not (is_plain and elements[0] is vertex and vertex.is_table):
        return _through_trimesh(content, textures, options, vertex.count)
    read = _text_body if is_text else _binary_body
    columns, triangles = read(content, end, vertex, faces)
    points, colors = by_name(columns)
    return scan_of([Surface(points, triangles, colors)], options)


def _check_size(content: bytes, start: int, elements: list[Element], is_text: bool) -> None:
    if is_text:
        check_promise(sum(e.count for e in elements), content.count(b"\n", start) + 1, "rows")
        return
    end = start + sum(element.count * element.row.itemsize for element in elements)
    check_promise(end, len(content), "bytes")
    # A transfer in text mode adds bytes here and there, and so shifts every later number.
    if all(e.is_table or not e.count for e in elements) and content[end:].strip(b"\0\r\n\x1a "):
        raise InputError("is longer than its header says")


def _through_trimesh(content: bytes, textures: Textures, options: Options, count: int) -> Scan:
    try:
        # Splitting the seams of a dense mesh takes gigabytes, and changes only a few colours.
        return scan_of(load_surfaces(content, "ply", textures, fix_texture=count <= DENSE), options)
    except ValueError as error:
        if "unexpected length" not in str(error):
            raise
        raise InputError("is cut short, or mixes triangles and quads under a texture") from None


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
                    textures.append(line.partition(note)[2])
        except LookupError, OverflowError, TypeError, ValueError:
            raise InputError(f"line {number} of its header is wrong: {line[:60]!r}") from None
    return elements, textures, end.end()


def _number_type(order: str, name: str) -> np.dtype:
    if not re.fullmatch(r"u?(char|short|int(8|16|32|64)?)|float(32|64)?|double", name):
        raise ValueError(name)
    return np.dtype(order + np.dtype(TYPES.get(name, name)).str[1:])


def _text_body(
    text: bytes, start: int, vertex: Element, face: Element | None
) -> tuple[dict[str, Array], Array]:
    rows = Numbers(text, start)
    check_promise(vertex.count + (face.count if face else 0), len(rows.lengths), "rows")
    table = rows.table(len(vertex.types), stop=vertex.count)
    if table.shape[1] > len(vertex.types):
        raise InputError("its vertices have more numbers than its header has properties")
    columns = {
        name: column.astype(types[0]) if types[0].kind != "f" else column
        for (name, types), column in zip(vertex.types.items(), table.T, strict=True)
    }
    if not face or vertex.count > DENSE:
        return columns, NO_TRIANGLES
    return columns, triangles_in(rows, vertex.count, face.count)


def _binary_body(
    content: bytes, start: int, vertex: Element, face: Element | None
) -> tuple[dict[str, Array], Array]:
    table = np.frombuffer(content, vertex.row, vertex.count, start)
    columns = {name: table[name] for name in vertex.types}
    if not face:
        return columns, NO_TRIANGLES
    body = memoryview(content)[start + table.nbytes :]
    (length, index), *others = face.types.values()
    if all(len(types) == 1 for types in others):
        triangle = np.dtype([("n", length), ("corners", index, 3), *(("", t[0]) for t in others)])
        check_promise(face.count, len(body) // triangle.itemsize, "faces")
        faces = np.frombuffer(body, triangle, face.count)
        if (faces["n"] == 3).all():
            return columns, faces["corners"] if vertex.count <= DENSE else NO_TRIANGLES
    return columns, _mixed_polygons(body, face) if vertex.count <= DENSE else NO_TRIANGLES


def _mixed_polygons(body: memoryview, face: Element) -> Array:
    """Where rows differ in length, each must be read to find the next."""
    lists = [(types[0].itemsize, types[1:]) for types in face.types.values()]
    length, index = next(iter(face.types.values()))
    is_big = length.str[0] == ">"
    corners, sizes, at = bytearray(), [], 0
    for done in range(face.count):
        for number, (width, item) in enumerate(lists):
            size = (
                int.from_bytes(body[at : at + width], "big" if is_big else "little") if item else 0
            )
            start, at = at + width, at + width + (size * item[0].itemsize if item else 0)
            if not number:
                corners += body[start:at]
                sizes.append(size)
        if at > len(body):
            check_promise(face.count, done, "faces")
    return np.frombuffer(corners, index)[fans(np.cumsum(sizes) - sizes, np.array(sizes))]
