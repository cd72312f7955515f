"""One range image, written in every format from the format's description alone."""

import gzip
import io
import json
import struct
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image


@dataclass
class Sheet:
    """A camera's view, turned so that y is up and z is towards the viewer."""

    depth: np.ndarray  # 0 is a hole
    image: np.ndarray
    focal: float

    def __post_init__(self):
        self.seen = self.depth > 0
        self.height, self.width = self.depth.shape
        row, column = np.indices(self.depth.shape)
        rays = (column - self.width / 2) / self.focal, (self.height / 2 - row) / self.focal, -1
        self.grid = np.dstack([ray * self.depth for ray in rays]).round(3)
        self.grid_uv = np.dstack([(column + 0.5) / self.width, 1 - (row + 0.5) / self.height])
        self.points, self.colors = self.grid[self.seen], self.image[self.seen]
        self.uv = self.grid_uv[self.seen]

    @cached_property
    def quads(self):
        number = np.where(self.seen, np.cumsum(self.seen).reshape(self.seen.shape) - 1, -1)
        quads = np.dstack([number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]])
        quads = quads[(quads >= 0).all(axis=2)]
        return quads[np.ptp(self.points[quads, 2], axis=1) < 0.015 * self.depth.max()]

    @cached_property
    def triangles(self):
        return self.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

    @cached_property
    def polygons(self):
        """Quads, but for one that is cut in two."""
        return self.triangles[:2].tolist() + self.quads[1:].tolist()

    def save_image(self, path):
        Image.fromarray(self.image).save(path, compress_level=1)
        return path.name


def hill(rows, columns, spacing=1.0):
    """A small or large sheet for tests and benchmarks that need no face."""
    y, x = np.indices((rows, columns))
    depth = np.rint(700 + 20 * np.sin(x * spacing / 30) * np.cos(y * spacing / 40))
    depth[0, 0] = 0
    image = np.dstack([x % 256, y % 256, (x + y) % 256]).astype(np.uint8)
    return Sheet(depth, image, 700 / spacing)


def lines(pattern, *columns):
    table = np.column_stack(columns)
    return (pattern + "\n") * len(table) % tuple(table.ravel().tolist())


def packed(*columns):
    """Each (values, type) side by side, row after row."""
    parts = [np.ascontiguousarray(v, t).reshape(len(v), -1).view("u1") for v, t in columns]
    return np.hstack(parts).tobytes()


def counted(polygons, end=""):
    return "".join(f"{len(p)} {' '.join(map(str, p))}{end}\n" for p in polygons)


XYZ, RGB = "%.7g %.7g %.7g", " %d %d %d"
PLY_POINT = "property float x\nproperty float y\nproperty float z\n"
PLY_COLOR = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
PLY_FACE = "element face {}\nproperty list uchar int vertex_indices\n"


def ply_header(sheet, encoding, rest, comment="made for a test"):
    start = f"ply\nformat {encoding} 1.0\ncomment {comment}\nelement vertex {len(sheet.points)}\n"
    return f"{start}{PLY_POINT}{rest}end_header\n".encode()


def ply_points(sheet, path):
    header = ply_header(sheet, "binary_little_endian", PLY_COLOR)
    return header + packed((sheet.points, "<f4"), (sheet.colors, "u1"))


def ply_triangles(sheet, path):
    count = len(sheet.triangles)
    header = ply_header(sheet, "binary_little_endian", PLY_COLOR + PLY_FACE.format(count))
    faces = packed(([3] * count, "u1"), (sheet.triangles, "<i4"))
    return header + packed((sheet.points, "<f4"), (sheet.colors, "u1")) + faces


def ply_mixed(sheet, path):
    rest = PLY_COLOR + PLY_FACE.format(len(sheet.polygons)) + "property ushort flags\n"
    faces = b"".join(struct.pack(f">B{len(p)}iH", len(p), *p, 7) for p in sheet.polygons)
    vertices = packed((sheet.points, ">f4"), (sheet.colors, "u1"))
    return ply_header(sheet, "binary_big_endian", rest) + vertices + faces


def ply_text(sheet, path):
    header = ply_header(sheet, "ascii", PLY_COLOR + PLY_FACE.format(len(sheet.polygons)))
    return header.decode() + lines(XYZ + RGB, sheet.points, sheet.colors) + counted(sheet.polygons)


def ply_textured(sheet, path):
    count, name = len(sheet.triangles), sheet.save_image(path.with_name("skin.png"))
    rest = PLY_FACE.format(count) + "property list uchar float texcoord\n"
    uv = sheet.uv[sheet.triangles]
    faces = packed(([3] * count, "u1"), (sheet.triangles, "<i4"), ([6] * count, "u1"), (uv, "<f4"))
    header = ply_header(sheet, "binary_little_endian", rest, f"TextureFile {name}")
    return header + packed((sheet.points, "<f4")) + faces


def obj_colored(sheet, path):
    vertices = lines(f"v {XYZ} %.4f %.4f %.4f", sheet.points, sheet.colors / 255)
    return vertices + lines("f %d %d %d", sheet.triangles + 1)


def obj_textured(sheet, path):
    name = sheet.save_image(path.with_name("my skin.png"))
    path.with_name("skin.mtl").write_text(f"newmtl skin\nmap_Kd -s 1 1 1 {name}\n")
    # The texture points are listed backwards, so that their indices are their own.
    corners = np.dstack([sheet.quads + 1, len(sheet.uv) - sheet.quads]).reshape(-1, 8)
    vertices = lines(f"v {XYZ}", sheet.points) + lines("vt %.6f %.6f", sheet.uv[::-1])
    return f"mtllib skin.mtl\n{vertices}usemtl skin\n" + lines("f" + " %d/%d" * 4, corners)


def stl_binary(sheet, path):
    corners, count = sheet.points[sheet.triangles], len(sheet.triangles)
    facets = packed((np.zeros((count, 3)), "<f4"), (corners, "<f4"), ([0] * count, "<u2"))
    return b"solid, though binary".ljust(80) + struct.pack("<I", count) + facets


def stl_text(sheet, path):
    facet = "facet normal 0 0 1\n outer loop\n" + f"  vertex {XYZ}\n" * 3 + " endloop\nendfacet"
    return (
        f"solid face\n{lines(facet, sheet.points[sheet.triangles].reshape(-1, 9))}endsolid face\n"
    )


def off(sheet, path):
    header = f"COFF\n# made for a test\n{len(sheet.points)} {len(sheet.polygons)} 0\n"
    return header + lines(XYZ + RGB + " 255", sheet.points, sheet.colors) + counted(sheet.polygons)


def glb_of(description, data=b""):
    text = json.dumps({"asset": {"version": "2.0"}} | description).encode()
    chunks = [(text + b" " * (-len(text) % 4), b"JSON"), (data, b"BIN\0")]
    body = b"".join(struct.pack("<I", len(chunk)) + kind + chunk for chunk, kind in chunks)
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def glb(sheet, path, textured=False):
    """The vertices are stored at half size and moved, which two nested nodes undo."""
    picture = io.BytesIO()
    Image.fromarray(sheet.image).save(picture, "png", compress_level=1)
    rgba = np.c_[sheet.colors, np.full(len(sheet.colors), 255)] * 257
    arrays = [
        (((sheet.points - (0, 0, 1)) / 2).astype("<f4"), 5126, "VEC3"),
        (sheet.triangles.ravel().astype("<u4"), 5125, "SCALAR"),
        ((sheet.uv * (1, -1) + (0, 1)).astype("<f4"), 5126, "VEC2"),
        (rgba.astype("<u2"), 5123, "VEC4"),
    ]
    blobs = [array.tobytes() for array, _, _ in arrays] + [picture.getvalue()]
    offsets = np.cumsum([0, *map(len, blobs)]).tolist()
    paint = {"TEXCOORD_0": 2} if textured else {"COLOR_0": 3}
    primitive = {"attributes": {"POSITION": 0} | paint, "indices": 1}
    description = {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [0, 0, 1], "children": [1]}, {"scale": [2, 2, 2], "mesh": 0}],
        "meshes": [{"primitives": [primitive | ({"material": 0} if textured else {})]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 4, "mimeType": "image/png"}],
        "accessors": [
            {"bufferView": i, "componentType": code, "type": kind, "count": len(array)}
            | ({"normalized": True} if code == 5123 else {})
            for i, (array, code, kind) in enumerate(arrays)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": offset, "byteLength": len(blob)}
            for offset, blob in zip(offsets, blobs, strict=False)
        ],
        "buffers": [{"byteLength": offsets[-1]}],
    }
    return glb_of(description, b"".join(blobs) + bytes(-offsets[-1] % 4))


def pcd(sheet, path, encoding="binary"):
    """Organised, with NaN in the holes."""
    xyz = np.where(sheet.seen[..., None], sheet.grid, np.nan).reshape(-1, 3)
    rgb = sheet.image.reshape(-1, 3) @ (2**16, 2**8, 1)
    header = (
        "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\n"
        f"TYPE F F F {'U' if encoding == 'ascii' else 'F'}\nCOUNT 1 1 1 1\nWIDTH {sheet.width}\n"
        f"HEIGHT {sheet.height}\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {len(xyz)}\nDATA {encoding}\n"
    )
    if encoding == "ascii":
        return header + lines(XYZ + " %d ", xyz, rgb)
    if encoding == "binary":
        return header.encode() + packed((xyz, "<f4"), (rgb, "<u4"))
    planes = xyz.T.astype("<f4").tobytes() + rgb.astype("<u4").tobytes()
    runs = (planes[start : start + 32] for start in range(0, len(planes), 32))
    literal = b"".join(bytes([len(run) - 1]) + run for run in runs)  # valid LZF, without matches
    return header.encode() + struct.pack("<II", len(literal), len(planes)) + literal


def xyz(sheet, path):
    return lines(XYZ + RGB, sheet.points, sheet.colors)


def txt(sheet, path):
    return lines(f"{XYZ} 0 0.6 0.8{RGB}".replace(" ", "\t"), sheet.points, sheet.colors)


def csv(sheet, path):
    rows = lines(f"%d %d %d {XYZ}".replace(" ", ";"), sheet.colors, sheet.points)
    return "R;G;B;X;Y;Z\n" + rows.replace(".", ",")


def pts(sheet, path):
    intensity = np.arange(len(sheet.points)) * 7919 % 251
    return f"{len(sheet.points)}\n" + lines(f"{XYZ} %d{RGB}", sheet.points, intensity, sheet.colors)


def npy(array):
    saved = io.BytesIO()
    np.save(saved, array)
    return saved.getvalue()


def depth_image(sheet, path, kind="png"):
    sheet.save_image(path.with_name("scan_color.png"))
    f, (cx, cy) = sheet.focal, (sheet.width / 2, sheet.height / 2)
    camera = {"width": sheet.width, "height": sheet.height}
    if kind == "png":
        camera |= {"intrinsic_matrix": [f, 0, 0, 0, f, 0, cx, cy, 1], "depth_scale": 4000}
    else:
        camera |= {"fx": f, "fy": f, "ppx": cx, "ppy": cy, "depth_scale": 0.00025}
    path.with_name("intrinsics.json").write_text(json.dumps(camera))
    counts, saved = np.rint(4 * sheet.depth).astype(np.uint16), io.BytesIO()
    if kind == "npy":
        return npy(counts)
    if kind == "raw":
        return counts.astype("<u2").tobytes()
    if kind == "csv":
        return lines(",".join(["%g"] * sheet.width), sheet.depth / 1000)
    Image.fromarray(counts).save(saved, kind)
    return saved.getvalue()


def frgc(sheet, path):
    subject, number = path.name.split(".")[0].split("d")
    sheet.save_image(path.with_name(f"{subject}d{int(number) + 1}.ppm"))
    planes = np.where(sheet.seen[..., None], sheet.grid, -999999).reshape(-1, 3).T
    blocks = [lines("%d", sheet.seen.ravel()), *(lines("%.6f", plane) for plane in planes)]
    body = "".join(block.replace("\n", " ") + "\r\n" for block in blocks)
    text = f"{sheet.height} rows\r\n{sheet.width} columns\r\npixels (flag X Y Z):\r\n{body}"
    return gzip.compress(text.encode(), 6, mtime=0) if path.suffix == ".gz" else text


def bosphorus(sheet, path, v_down=True):
    name = sheet.save_image(path.with_suffix(".png")).encode()
    uv = sheet.grid_uv * (1, -1) + (0, 1) if v_down else sheet.grid_uv
    planes = np.dstack([np.where(sheet.seen[..., None], sheet.grid, -1e9), uv])[::-1]
    header = struct.pack("<HHdH", sheet.height, sheet.width, -1e9, len(name)) + name
    return header + struct.pack("<I", planes.size) + planes.transpose(2, 0, 1).tobytes()


def vrml(sheet, path):
    """The points are stored turned by 90° about z, at half size and moved."""
    name, (x, y, z) = sheet.save_image(path.with_name("skin.bmp")), sheet.points.T

    def polygons(renumber):
        return "".join(f"{', '.join(str(renumber(i)) for i in p)}, -1,\n" for p in sheet.polygons)

    return f"""#VRML V2.0 utf8
WorldInfo {{ title "A face # with [ and {{" }}
DEF Outer Transform {{ translation 0 0 1 children [ Transform {{
  children Shape {{
    appearance Appearance {{ texture ImageTexture {{ url ["absent.jpg", "{name}"] }} }}
    geometry IndexedFaceSet {{ solid FALSE
      coord Coordinate {{ point [ # x, y and z ]
{lines(XYZ + ",", y / 2, -x / 2, (z - 1) / 2)} ] }}
      texCoord TextureCoordinate {{ point [{lines("%.6f %.6f,", sheet.uv[::-1])}] }}
      coordIndex [{polygons(int)}]
      texCoordIndex [{polygons(lambda i: len(x) - 1 - i)}]
  }} }}
  rotation 0 0 1 1.5707963268 scale 2 2 2
}} ] }}
"""


def vrml_1(sheet, path):
    name, points = sheet.save_image(path.with_name("skin.bmp")), sheet.points - (0, 0, 1)
    return f"""#VRML V1.0 ascii
Separator {{
  Separator {{ Translation {{ translation 500 0 0 }} }}
  Translation {{ translation 0 0 1 }}
  Texture2 {{ filename "{name}" }}
  TextureCoordinate2 {{ point [{lines("%.6f %.6f,", sheet.uv)}] }}
  Coordinate3 {{ point [{lines(XYZ + ",", points)}] }}
  IndexedFaceSet {{ coordIndex [{lines("%d,%d,%d,-1,", sheet.triangles)}] }}
}}
"""


WRITERS = {
    "points.ply": ply_points,
    "triangles.ply": ply_triangles,
    "mixed.ply": ply_mixed,
    "text.ply": ply_text,
    "textured.ply": ply_textured,
    "colored.obj": obj_colored,
    "textured.obj": obj_textured,
    "binary.stl": stl_binary,
    "text.stl": stl_text,
    "scan.off": off,
    "colored.glb": glb,
    "textured.glb": lambda sheet, path: glb(sheet, path, textured=True),
    "text.pcd": lambda sheet, path: pcd(sheet, path, "ascii"),
    "binary.pcd": pcd,
    "compressed.pcd": lambda sheet, path: pcd(sheet, path, "binary_compressed"),
    "scan.xyz": xyz,
    "scan.txt": txt,
    "scan.csv": csv,
    "scan.pts": pts,
    "rows.npy": lambda sheet, path: npy(np.c_[sheet.points, sheet.colors]),
    "organised.npy": lambda sheet, path: npy(
        np.dstack([np.where(sheet.seen[..., None], sheet.grid, np.nan), sheet.image / 255])
    ),
    "scan_depth.png": depth_image,
    "scan_depth.tiff": lambda sheet, path: depth_image(sheet, path, "tiff"),
    "scan_depth.pgm": lambda sheet, path: depth_image(sheet, path, "ppm"),
    "scan_depth.npy": lambda sheet, path: depth_image(sheet, path, "npy"),
    "04203d436.abs": frgc,
    "04203d436.abs.gz": frgc,
    "bs000_N_N_0.bnt": bosphorus,
    "bs000_N_N_1.bnt": lambda sheet, path: bosphorus(sheet, path, v_down=False),
    "scan.wrl": vrml,
    "old.wrl": vrml_1,
}


def write(sheet, folder, name, writer=None):
    """With the files that belong beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    content = (writer or WRITERS[name])(sheet, folder / name)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name
