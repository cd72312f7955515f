"""The layouts and texture settings of meshes, with expected values worked by hand."""

import base64
import json
import struct
from io import BytesIO

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.spatial.transform import Rotation

import face3dx as fx

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
QUARTERS = Image.fromarray(np.uint8([[RED, GREEN], [BLUE, WHITE]]))
CORNERS = [[1, 1, 1], [2, 1, 1], [1, 2, 1]]
VERTICES = "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS)


def read(tmp_path, name, content, **options):
    QUARTERS.save(tmp_path / "four quarters.png")
    Image.new("RGB", (3, 3), (9, 8, 7)).save(tmp_path / "plain.png")
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return fx.read_scan(tmp_path / name, unit="mm", **options)


@pytest.mark.parametrize(
    ("options", "color"),
    [
        ("", RED),
        ("-o 0.5", GREEN),
        ("-o 0.5 -.5 0", WHITE),
        ("-s 3 1 1", GREEN),
        ("-s 3 0.5 -o -0.3 0", BLUE),
        ("-o 1 0", RED),
        ("-clamp on -o 1 0", GREEN),
        ("-blendu off -imfchan r -bm 1e-1 -t 0 0 0 -texres 512 -mm 0.2 0.4", [153, 51, 51]),
    ],
)
def test_the_options_of_an_obj_map(tmp_path, options, color):
    (tmp_path / "a.mtl").write_text(f"newmtl m\n\tmap_Kd {options} four quarters.png\n")
    scan = read(tmp_path, "a.obj", f"mtllib a.mtl\n{VERTICES}vt 0.2 0.8\nusemtl m\nf 1/1 2/1 3/1")
    assert_array_equal(scan.colors, [color] * 3)


def test_obj_with_a_texture_but_no_faces(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd plain.png\n")
    scan = read(tmp_path, "a.obj", f"mtllib a.mtl\n{VERTICES}vt 0 0\nusemtl m\n")
    assert scan.points.tolist() == CORNERS and scan.colors is None


def test_obj_with_several_libraries_materials_and_kinds_of_corner(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd four quarters.png\nnewmtl bare\n")
    (tmp_path / "b.mtl").write_text("newmtl b b\nmap_Kd plain.png # ours\n")
    faces = [
        "usemtl a\nf 1/1/1 2/1/1 3/1/1",
        "# usemtl b b\nvt 0.7 0.2 0\nf -3/-1 -2/2 -1/-1",
        "f 7//1 8//1 9//1",
        "usemtl b b\nf 10/1 11/1 12/1",
        "usemtl bare\nf 13/1 14/1 15/1",
    ]
    text = "mtllib a.mtl b.mtl\nvt 0.2 0.8\nvn 0 0 1\n" + "".join(f"{VERTICES}{f}\n" for f in faces)
    expected = np.repeat([RED, WHITE, [0, 0, 0], [9, 8, 7], [0, 0, 0]], 3, axis=0)
    assert_array_equal(read(tmp_path, "a.obj", text).colors, expected)
    for face, missing in (
        ("f 1 2 99", "vertex"),
        ("f 1 2 -99", "vertex"),
        ("f 1/9 2/1 3/1", "texture"),
    ):
        with pytest.raises(fx.InputError, match=f"{missing}.* not there"):
            read(tmp_path, "a.obj", f"{text}usemtl a\n{face}")


@pytest.mark.parametrize(
    ("header", "vertex", "face"),
    [
        ("NCOFF\n3 1 0", "200 150 120 255 0 0 1", ""),
        ("NCSTOFF\n3 1 0", "200 150 120 255 0 0 1 0.5 0.5", "1 2 3"),
        ("STCNOFF # Geomview\n\n3 1 3", "0 0 1 0.7843 0.5882 0.4706 1 0.5 0.5", ""),
        ("COFF3 1 0", "200 150 120", ""),
        ("OFF 3 1 0", "", "200 150 120"),
        ("3 1 0", "", "0.7843 0.5882 0.4706 1"),
    ],
)
def test_off_layouts(tmp_path, header, vertex, face):
    rows = "".join(f"{x} {y} {z} {vertex}\n" for x, y, z in CORNERS)
    scan = read(tmp_path, "a.off", f"{header}\n{rows}3 0 1 2 {face}\n")
    assert scan.points.tolist() == CORNERS and scan.colors.tolist() == [[200, 150, 120]] * 3


def ply(encoding, header, rows):
    """Each row is a format of struct's, and its numbers."""
    start = f"ply\nformat {encoding} 1.0\n{header}end_header\n".encode()
    if encoding == "ascii":
        return start + "".join(" ".join(map(str, row)) + "\n" for _, *row in rows).encode()
    return start + b"".join(struct.pack(f">{kinds}", *row) for kinds, *row in rows)


XYZ = "property float x\nproperty float y\nproperty float z\n"
RGB = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
INDICES = "property list uchar int vertex_indices\n"
NINE = [("fff", *corner) for corner in CORNERS * 3]
PLYS = {
    "a camera first, and edges last": (
        f"element camera 1\nproperty float view_px\nelement vertex 3\n{XYZ}{RGB}"
        "element face 0\nelement edge 1\nproperty int vertex1\nproperty int vertex2\n",
        [("f", 5), *(("fffBBB", *corner, *RED) for corner in CORNERS), ("ii", 0, 1)],
        [RED] * 3,
    ),
    "a list in each vertex": (
        f"element vertex 3\n{XYZ}property list ushort short views\n{RGB}",
        [(f"fffH{n}hBBB", *corner, n, *[7] * n, *BLUE) for n, corner in enumerate(CORNERS)],
        [BLUE] * 3,
    ),
    "coloured faces, before their vertices": (
        f"element face 2\n{RGB}{INDICES}element vertex 9\n{XYZ}",
        [("BBBB3i", *RED, 3, 0, 1, 2), ("BBBB6i", *BLUE, 6, 3, 4, 5, 6, 7, 8), *NINE],
        [RED] * 3 + [BLUE] * 6,
    ),
    "uv at the vertices": (
        f"comment TextureFile four quarters.png\nelement vertex 3\n{XYZ}"
        f"property float s\nproperty float t\nelement face 1\n{INDICES}",
        [*(("5f", x, y, z, x / 3, y / 3) for x, y, z in CORNERS), ("B3i", 3, 0, 1, 2)],
        [BLUE, WHITE, RED],
    ),
    "two textures, and a face with none": (
        "comment TextureFile plain.png\ncomment TextureFile four quarters.png\n"
        f"element vertex 9\n{XYZ}element face 3\n{INDICES}"
        "property list uchar float texcoord\nproperty int texnumber\n",
        [
            *NINE,
            ("B3iB6fi", 3, 0, 1, 2, 6, *[0.8] * 6, 1),
            ("B3iBi", 3, 3, 4, 5, 0, 0),
            ("B3iB6fi", 3, 6, 7, 8, 6, *[0.8] * 6, 0),
        ],
        [GREEN] * 3 + [[0, 0, 0]] * 3 + [[9, 8, 7]] * 3,
    ),
}


@pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian"])
@pytest.mark.parametrize(("header", "rows", "colors"), PLYS.values(), ids=PLYS)
def test_ply_layouts(tmp_path, encoding, header, rows, colors):
    scan = read(tmp_path, "a.ply", ply(encoding, header, rows))
    assert_array_equal(scan.points[: len(colors)], CORNERS * (len(colors) // 3))
    assert_array_equal(scan.colors[: len(colors)], colors)


def test_a_text_ply_is_a_stream_of_numbers_that_must_add_up(tmp_path):
    header = ply("ascii", f"element vertex 3\n{XYZ}{RGB}element face 1\n{INDICES}", []).decode()
    body = "".join(f"{x} {y} {z} \n200 150 120 \n" for x, y, z in CORNERS) + "3 0 1 2 \n"
    for text in body, body.replace("\n", ""):
        scan = read(tmp_path, "a.ply", header + text)
        assert scan.points.tolist() == CORNERS and scan.colors.tolist() == [[200, 150, 120]] * 3
    for text in body.replace("150", "", 1), body.replace("150", "150 0", 1):
        with pytest.raises(fx.InputError):
            read(tmp_path, "a.ply", header + text)


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def gltf(attributes, info=None, **changes):
    """Each attribute's rows are padded, as interleaving does, and its integers normalised."""
    arrays = [np.pad(array, [(0, 0), (1, 4 - array.shape[1] + 3)]) for array in attributes.values()]
    kinds = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
    QUARTERS.save(picture := BytesIO(), "png")
    primitive = {"attributes": {name: i for i, name in enumerate(attributes)}, "material": 0}
    return {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": [
            {"bufferView": i, "byteOffset": a.itemsize, "count": len(a), "type": f"VEC{a.shape[1]}"}
            | {"componentType": kinds[a.dtype.name], "normalized": a.dtype.kind != "f"}
            for i, a in enumerate(attributes.values())
        ],
        "bufferViews": [
            {"buffer": i, "byteLength": a.nbytes, "byteStride": a[0].nbytes}
            for i, a in enumerate(arrays)
        ],
        "buffers": [{"uri": data_uri(a.tobytes())} for a in arrays],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0} | (info or {})}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{}],
        "images": [{"uri": data_uri(picture.getvalue())}],
    } | changes


MAPPED = {
    "POSITION": np.float32(CORNERS),
    "TEXCOORD_0": np.float32([[0.2, 0.1]] * 3),
    "TEXCOORD_1": np.uint8([[200, 200]] * 3),
}


def moved(**transform):
    return {"extensions": {"KHR_texture_transform": transform}}


@pytest.mark.parametrize(
    ("info", "changes", "color"),
    [
        ({}, {}, RED),
        ({"texCoord": 1}, {}, WHITE),
        (moved(offset=[0.5, 0]), {}, GREEN),
        (moved(scale=[1, 7]), {}, BLUE),
        (moved(texCoord=1, offset=[0, -0.5]), {}, GREEN),
        # The extension's own example, which shows the lower left quarter.
        (moved(offset=[0, 1], rotation=np.pi / 2, scale=[0.5, 0.5]), {}, BLUE),
        (moved(offset=[1, 1]), {}, RED),
        (moved(offset=[1, 1.6]), {"samplers": [{"wrapS": 33071, "wrapT": 33648}]}, GREEN),
        ({}, {"images": [{"uri": "four%20quarters.png"}]}, RED),
        ({}, {"materials": [{"emissiveTexture": {"index": 0, "texCoord": 1}}]}, WHITE),
    ],
)
def test_gltf_textures(tmp_path, info, changes, color):
    text = json.dumps(gltf(MAPPED, info, **changes))
    assert_array_equal(read(tmp_path, "a.gltf", text).colors, [color] * 3)
    named = read(tmp_path, "a.gltf", text, color=tmp_path / "plain.png")
    assert_array_equal(named.colors, [[9, 8, 7]] * 3)


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2"])
def test_gltf_normalised_positions_under_a_node(tmp_path, kind):
    low, high, turn = np.iinfo(kind).min, np.iinfo(kind).max, Rotation.random(rng=1)
    node = {
        "mesh": 0,
        "rotation": list(turn.as_quat()),
        "scale": [1, 0.5, 2],
        "translation": [4, 5, 6],
    }
    scene = gltf({"POSITION": np.array([[high, low, 0]], kind)}, nodes=[{"mesh": 0}, node])
    scene |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}]}
    expected = turn.apply([[1, -0.5 * (low < 0), 0]]) + np.array([4, 5, 6])
    assert_allclose(read(tmp_path, "a.gltf", json.dumps(scene)).points, expected)


def test_gltf_sparse_values(tmp_path):
    scene = gltf({"POSITION": np.float32(CORNERS)})
    scene["buffers"].append({"uri": data_uri(struct.pack("<I3f", 1, 1, 1, 2))})
    scene["bufferViews"].append({"buffer": 1, "byteLength": 16})
    indices, values = {"bufferView": 1, "componentType": 5125}, {"bufferView": 1, "byteOffset": 4}
    scene["accessors"][0]["sparse"] = {"count": 1, "indices": indices, "values": values}
    points = read(tmp_path, "a.gltf", json.dumps(scene)).points
    assert points.tolist() == [[1, 1, 1], [1, 1, 2], [1, 2, 1]]


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])])
def test_gltf_strips_and_fans_cover_their_square(tmp_path, mode, order):
    scene = gltf({"POSITION": np.float32([[0, 0, 1], [60, 0, 1], [0, 60, 1], [60, 60, 1]])[order]})
    scene["meshes"][0]["primitives"][0]["mode"] = mode
    points = read(tmp_path, "a.gltf", json.dumps(scene)).points
    assert np.histogram2d(*points.T[:2], 5)[0].min() > 80  # of 100, at 1.2 mm


@pytest.mark.parametrize("name", ["EXT_mesh_gpu_instancing", "KHR_texture_basisu"])
def test_gltf_refuses_a_required_extension_by_name(tmp_path, name):
    assert (
        len(read(tmp_path, "a.gltf", json.dumps(gltf(MAPPED, extensionsUsed=[name]))).points) == 3
    )
    with pytest.raises(fx.InputError, match=name):
        read(tmp_path, "a.gltf", json.dumps(gltf(MAPPED, extensionsRequired=[name])))


@pytest.mark.parametrize("name", ["a.glb", "a.obj"])
def test_trimeshs_textured_files(tmp_path, name):
    uv = [[0.2, 0.2], [0.8, 0.2], [0.2, 0.8]]
    mesh = trimesh.Trimesh(
        CORNERS, [[0, 1, 2]], visual=trimesh.visual.TextureVisuals(uv, image=QUARTERS)
    )
    mesh.export(tmp_path / name)
    scan = fx.read_scan(tmp_path / name, unit="mm")
    assert scan.points.tolist() == CORNERS and scan.colors.tolist() == [BLUE, WHITE, RED]
