"""What other programs write. MeshLab and Open3D are large, and so only in the extra `peers`."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

import face3dx as fx
from recorders import record_realsense
from writers import hill, write

SHEET = hill(20, 30)
USED = np.unique(SHEET.triangles)


def peer(name):
    return pytest.importorskip(name, exc_type=ImportError)


def assert_is_the_sheet(path, has_colour=True):
    scan = fx.read_scan(path, unit="mm")
    distances, nearest = KDTree(scan.points).query(SHEET.points[USED])
    assert distances.max() < 0.002
    if has_colour:
        assert_allclose(scan.colors[nearest], SHEET.colors[USED], atol=1)
    else:
        assert scan.colors is None


@pytest.mark.parametrize("suffix", ["off", "obj", "ply", "stl", "wrl", "xyz"])
def test_meshlab(tmp_path, suffix):
    meshes = peer("pymeshlab").MeshSet()
    meshes.load_new_mesh(str(write(SHEET, tmp_path, "triangles.ply")))
    flags = {"off": ["save_vertex_normal"], "obj": ["save_vertex_normal"], "stl": ["binary"]}
    flags["ply"] = ["binary", "save_vertex_normal", "save_face_color", "save_vertex_quality"]
    for values in product([False, True], repeat=len(names := flags.get(suffix, []))):
        path = tmp_path / f"saved.{suffix}"
        meshes.save_current_mesh(str(path), **dict(zip(names, values, strict=True)))
        assert_is_the_sheet(path, suffix not in ("stl", "xyz"))


@pytest.mark.parametrize(
    ("suffix", "flags"), [("obj", {}), ("ply", {}), ("ply", {"binary": False}), ("wrl", {})]
)
def test_meshlabs_textures(tmp_path, suffix, flags):
    meshes = peer("pymeshlab").MeshSet()
    meshes.load_new_mesh(str(write(SHEET, tmp_path / "source", "textured.ply")))
    meshes.save_current_mesh(str(tmp_path / f"a.{suffix}"), **flags)
    assert_is_the_sheet(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("as_text", [False, True])
def test_open3d(tmp_path, as_text):
    o3d = peer("open3d")
    mesh = o3d.io.read_triangle_mesh(str(write(SHEET, tmp_path, "triangles.ply")))
    cloud = o3d.io.read_point_cloud(str(tmp_path / "triangles.ply"))
    mesh.compute_vertex_normals()
    for name in "a.off", "a.obj", "a.ply", "a.gltf", "a.glb":
        assert o3d.io.write_triangle_mesh(str(tmp_path / name), mesh, write_ascii=as_text)
        assert_is_the_sheet(tmp_path / name)
    for name in "b.ply", "b.pcd", "b.pts", "b.xyzrgb":
        assert o3d.io.write_point_cloud(str(tmp_path / name), cloud, "auto", as_text, True)
        assert_is_the_sheet(tmp_path / name)
    camera = o3d.camera.PinholeCameraIntrinsic(30, 20, 700, 710, 14, 11)
    o3d.io.write_pinhole_camera_intrinsic(str(tmp_path / "camera.json"), camera)
    depth = SHEET.depth.astype(np.uint16)
    theirs = o3d.geometry.PointCloud.create_from_depth_image(o3d.geometry.Image(depth), camera)
    for given in camera, tmp_path / "camera.json":
        assert_allclose(fx.Scan.from_depth(depth, given).points / 1000, theirs.points, atol=1e-6)


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.pgm"])
def test_opencvs_depth_images(tmp_path, name):
    peer("cv2").imwrite(str(tmp_path / name), SHEET.depth.astype(np.uint16))
    assert_array_equal(fx.read_scan(tmp_path / name, intrinsics=(9, 9, 15, 10)).depth, SHEET.depth)


def test_realsenses_point_clouds(tmp_path):
    rs = peer("pyrealsense2")
    frames = (SHEET.depth.astype(np.uint16), np.full((20, 32, 3), (200, 150, 120), np.uint8))
    shots = [
        [(33 * n, np.resize(pixels, (20, 32, *pixels.shape[2:]))) for n in range(1, 6)]
        for pixels in frames
    ]
    config, pipeline, cloud = rs.config(), rs.pipeline(), rs.pointcloud()
    config.enable_device_from_file(str(record_realsense(rs, tmp_path / "a.db3", *shots)))
    pipeline.start(config)
    pair = pipeline.wait_for_frames()
    pipeline.stop()
    cloud.map_to(pair.get_color_frame())
    points = cloud.calculate(pair.get_depth_frame())
    vertices = np.asarray(points.get_vertices(2))
    seen = vertices[vertices.any(axis=1)]

    np.save(tmp_path / "a.npy", np.asanyarray(points.get_vertices()))
    for scan in fx.Scan(points.get_vertices()), fx.read_scan(tmp_path / "a.npy"):
        assert_array_equal(scan.points, seen)
    points.export_to_ply(str(tmp_path / "0.ply"), pair.get_color_frame())
    for number, flags in enumerate(product([0, 1], repeat=3), 1):
        saver = rs.save_to_ply(str(tmp_path / f"{number}.ply"))
        options = saver.option_ply_binary, saver.option_ply_mesh, saver.option_ply_normals
        for option, value in zip(options, flags, strict=True):
            saver.set_option(option, value)
        saver.process(pair)
    for number in range(9):
        scan = fx.read_scan(tmp_path / f"{number}.ply")
        assert_allclose(scan.points[: len(seen)], seen * (1, -1, -1), atol=1e-5)
        assert (scan.colors == (200, 150, 120)).all()
