import json
import struct

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import face3dx as fx

SQUARE = np.array([[0, 0, 0], [200, 0, 0], [200, 200, 0], [0, 200, 0.0]])
TRIANGLES = [[0, 1, 2], [0, 2, 3]]
PLY = (
    "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
)


def test_point_clouds_keep_their_points_and_colours(tmp_path):
    rows = [(1.5, 2, 3, 10, 20, 30), (4, 5, 6, 40, 50, 60)]
    text = PLY.format("ascii", 2) + "".join(" ".join(map(str, row)) + "\n" for row in rows)
    binary = b"".join(struct.pack(">fffBBB", *row) for row in rows)
    for content in (text.encode(), PLY.format("binary_big_endian", 2).encode() + binary):
        (tmp_path / "a.PLY").write_bytes(content)
        scan = fx.read_scan(tmp_path / "a.PLY")
        assert_array_equal(np.hstack([scan.points, scan.colors]), rows)
    assert fx.read_scan(tmp_path / "a.PLY", color=False).colors is None


@pytest.mark.parametrize("suffix", ["ply", "obj", "stl", "off", "glb"])
@pytest.mark.parametrize("scale", [1, 0.001])
def test_a_coarse_mesh_is_sampled_all_over(tmp_path, suffix, scale):
    colors = np.c_[SQUARE[:, :2], [9] * 4].astype(np.uint8)
    trimesh.Trimesh(SQUARE * scale, TRIANGLES, vertex_colors=colors).export(
        tmp_path / f"a.{suffix}"
    )
    scan = fx.read_scan(tmp_path / f"a.{suffix}")
    anywhere = np.random.default_rng(0).uniform(0, 200, (500, 3)) * (1, 1, 0)
    assert fx.KDTree(scan.points / scale).query(anywhere)[0].max() < 2
    if suffix in ("stl", "off"):
        assert scan.colors is None
    else:
        assert_allclose(scan.colors[:, :2], scan.points[:, :2] / scale, atol=1)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("ascii", "\r")]
)
@pytest.mark.parametrize(("suffix", "prefix"), [("obj", "v "), ("xyz", "")])
def test_text_however_it_was_saved(tmp_path, encoding, newline, suffix, prefix):
    text = "".join(f"{prefix}{x} {y} 1{newline}" for x, y, _ in SQUARE)
    (tmp_path / f"a.{suffix}").write_bytes(text.encode(encoding))
    assert_array_equal(fx.read_scan(tmp_path / f"a.{suffix}").points[:, :2], SQUARE[:, :2])


def test_a_scenes_transforms_are_applied(tmp_path):
    scene = trimesh.Scene()
    shift = trimesh.transformations.translation_matrix([0, 0, 70])
    scene.add_geometry(trimesh.Trimesh(SQUARE, TRIANGLES), transform=shift)
    scene.export(tmp_path / "a.glb")
    assert_allclose(fx.read_scan(tmp_path / "a.glb").points[:, 2], 70)


def textured(folder, reference):
    folder.mkdir(exist_ok=True)
    (folder / "a.mtl").write_text(f"newmtl skin\nmap_Kd {reference}\n")
    lines = [f"v {x} {y} 0\nvt {x / 200} {y / 200}" for x, y, _ in SQUARE]
    lines = ["mtllib a.mtl", *lines, "usemtl skin", "f 1/1 2/2 3/3 4/4"]
    (folder / "a.obj").write_text("\n".join(lines))
    return fx.read_scan(folder / "a.obj")


@pytest.mark.parametrize("reference", ["skin.png", r"C:\Users\ada\skin.png"])
def test_a_texture_is_looked_up_between_the_vertices(tmp_path, reference):
    x, y = np.meshgrid(range(200), range(199, -1, -1))
    Image.fromarray(np.dstack([x, y, x]).astype(np.uint8)).save(tmp_path / "skin.png")
    scan = textured(tmp_path, reference)
    assert_allclose(scan.colors[:, :2], scan.points[:, :2], atol=1.01)


def test_a_texture_outside_the_folder_is_not_read(tmp_path):
    Image.new("RGB", (9, 9), "red").save(tmp_path / "private.png")
    for reference in ("../private.png", tmp_path / "private.png", "absent.png"):
        assert textured(tmp_path / "mesh", reference).colors is None


@pytest.fixture
def depth_file(tmp_path):
    (tmp_path / "ada").mkdir()
    Image.fromarray(np.full((60, 50), 900, np.uint16)).save(tmp_path / "ada/1_depth.png")
    return tmp_path / "ada/1_depth.png"


def test_files_beside_a_depth_image_are_found(depth_file):
    with pytest.raises(fx.InputError, match=r"1_depth\.png: .*--intrinsics"):
        fx.read_scan(depth_file)
    camera = json.dumps({"fx": 300, "fy": 300, "cx": 0, "cy": 0})
    depth_file.with_name("1.json").write_text(camera)
    assert fx.read_scan(depth_file).intrinsics.fx == 300
    depth_file.with_name("1.json").write_text('{"label": "smile"}')
    (depth_file.parents[1] / "intrinsics.json").write_text(camera, encoding="utf-16")
    assert fx.read_scan(depth_file).colors is None

    Image.new("RGB", (50, 60), (1, 2, 3)).save(depth_file.with_name("1_rgb.png"))
    depth_file.with_name("1_depth.landmarks.csv").write_text("name,x,y,z\nnose_tip,1,2,3\n")
    scan = fx.read_scan(depth_file)
    assert_allclose(scan.points[-1], [147, 177, 900])
    assert_array_equal([scan.colors[0], scan.landmarks["nose_tip"]], [[1, 2, 3]] * 2)
    assert fx.read_scan(depth_file, landmarks=False).landmarks is None
    with pytest.raises(fx.InputError, match="depth-scale"):
        fx.read_scan(depth_file, depth_scale=0.001)


def test_a_distant_background_is_no_wrong_scale(tmp_path):
    depth = np.full((60, 50), 40_000, np.uint16)
    depth[20:40] = 700
    Image.fromarray(depth).save(tmp_path / "depth.png")
    assert len(fx.read_scan(tmp_path / "depth.png", intrinsics=(50, 50, 0, 0)).points) == 3000


def test_a_picture_of_depth_is_refused(tmp_path):
    Image.new("L", (50, 60), 9).save(tmp_path / "depth.png")
    with pytest.raises(fx.InputError, match="8-bit"):
        fx.read_scan(tmp_path / "depth.png", intrinsics=(1, 1, 0, 0))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("absent.ply", None),
        ("empty.ply", b""),
        ("notes.docx", b"PK"),
        ("short.ply", PLY.format("binary_little_endian", 10**9).encode() + bytes(45)),
        ("short_text.ply", PLY.format("ascii", 9).encode() + b"1 2 3 4 5 6\n7 8 9 1 2 3\n"),
        ("index.off", b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n"),
        *[(f"junk.{suffix}", bytes(range(256))) for suffix in ("ply", "obj", "stl", "glb", "png")],
    ],
)
def test_a_bad_file_gives_one_line_that_names_it(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(fx.InputError) as caught:
        fx.read_scan(tmp_path / name)
    assert str(caught.value).count(name) == 1 and "\n" not in str(caught.value)
