"""Depth frames and intrinsics, as cameras and their libraries save them."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import face3dx as fx
from face3dx.scans.intrinsics import as_intrinsics
from recorders import realsense_camera

ROWS, COLUMNS = np.indices((48, 64))
DEPTH = (500 + ROWS + 2 * COLUMNS).astype(np.uint16) * (COLUMNS > 2)
K = np.array([[60.0, 0, 31], [0, 62, 25], [0, 0, 1]])
POINTS = np.dstack([(COLUMNS - 31) / 60 * DEPTH, (ROWS - 25) / 62 * DEPTH, DEPTH])[DEPTH > 0]
LENS = [-0.25, 0.08, 0.002, -0.003, -0.01]


@pytest.fixture
def cv2():
    return pytest.importorskip("cv2")


def exr(path, **channels):
    library = pytest.importorskip("OpenEXR")
    library.File({"type": library.scanlineimage}, channels).write(str(path))


def viewer(path, pixels, form="Z16", focal=60, time=1500):
    path.write_bytes(pixels.tobytes())
    path.with_name(f"{path.stem}_metadata.csv").write_text(
        f"Frame Info: \nType,Depth\nFormat,{form}\nFrame Number,7\nTimestamp (ms),{time}.00\n"
        "Resolution x,64\nResolution y,48\nBytes per pixel,2\n\nIntrinsic:,\n"
        f"Fx,{focal}.000000\nFy,62.000000\nPPx,31.000000\nPPy,25.000000\nDistorsion,Brown Conrady\n"
    )


def grid(depth, mark=","):
    return "".join(mark.join(f"{value:g}" for value in row) + "\n" for row in depth)


METRES = (DEPTH / 1000).astype(np.float32)
LABELLED = grid(np.c_[-1:48, np.r_[[range(64)], DEPTH]]).removeprefix("-1")
CONTAINERS = {
    "metres.csv": lambda p: p.write_text(grid(METRES)),
    "trailing.csv": lambda p: p.write_text(grid(DEPTH).replace("\n", ",\n")),
    "european.csv": lambda p: p.write_text(grid(METRES, ";").replace(".", ","), "utf-16"),
    "pandas.csv": lambda p: p.write_text(LABELLED),
    "holes.csv": lambda p: p.write_text(grid(np.where(DEPTH, DEPTH, np.nan)).replace("nan", "")),
    "numpy.txt": lambda p: np.savetxt(p, DEPTH),
    "viewer.raw": lambda p: viewer(p, DEPTH),
    "pillow.pgm": lambda p: Image.fromarray(DEPTH).save(p),
    "12_bits.pgm": lambda p: p.write_bytes(
        b"P5 # a\n64 48\n4095\n" + DEPTH.astype(">u2").tobytes()
    ),
    "plain.pgm": lambda p: p.write_text("P2\n64 48\n999\n" + grid(DEPTH, " ")),
    "record3d.exr": lambda p: exr(p, R=METRES),
    "grey.exr": lambda p: exr(p, RGBA=np.dstack([METRES] * 3 + [1 + 0 * METRES])),
    "rendered.exr": lambda p: exr(p, Z=METRES, RGB=np.dstack([METRES * n for n in (1, 2, 3)])),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_depth_frame_in_any_container(tmp_path, caplog, name):
    (tmp_path / "ada").mkdir()
    CONTAINERS[name](path := tmp_path / "ada" / name)
    if name != "viewer.raw":
        (tmp_path / "intrinsics.json").write_text(json.dumps({"K": K.tolist(), "w": 64, "h": 48}))
    (scan,), (frame,) = fx.load_dataset(tmp_path).scans, fx.read_frames(path.parent)
    assert_allclose(scan.points, POINTS, atol=1e-3)
    assert np.array_equal(frame.points, scan.points) and not caplog.messages
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 - 41])
    with pytest.raises(fx.InputError, match=name):
        fx.read_scan(path)


def test_the_viewers_colour_is_used_only_if_it_is_aligned(tmp_path, caplog):
    viewer(tmp_path / "a_Depth.raw", DEPTH)
    Image.new("RGB", (64, 48), (0, 0, 255)).save(tmp_path / "a_Depth.png")
    Image.new("RGB", (64, 48), (9, 8, 7)).save(tmp_path / "a_Color.png")
    Image.new("L", (64, 48), 50).save(tmp_path / "a_Infrared.png")
    for focal, color in (60, (9, 8, 7)), (90, 50):
        viewer(tmp_path / "a_Color.raw", np.zeros((48, 64, 3), np.uint8), "RGB8", focal)
        (frame,) = fx.read_frames(tmp_path)
        assert (frame.colors == color).all() and frame.time == 1.5
    assert len(caplog.messages) == 1 and "a_Color.png: is not aligned" in caplog.text
    with pytest.raises(fx.InputError, match="RGB8"):
        fx.read_scan(tmp_path / "a_Color.raw")


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_infrared_serves_as_colour(tmp_path, bits):
    grey = 2 + 3 * COLUMNS
    levels = (grey * (2**bits - 1) // 255).astype(np.uint8 if bits == 8 else np.uint16)
    levels[0, 0] = np.iinfo(levels.dtype).max  # a glint
    Image.fromarray(levels).save(tmp_path / "1_ir.png")
    Image.fromarray(DEPTH).save(tmp_path / "1_depth.png")
    scan = fx.read_scan(tmp_path / "1_depth.png", intrinsics=K)
    assert_array_equal(scan.colors.T, [grey[DEPTH > 0]] * 3)


@pytest.mark.parametrize("name", ["a.json", "a.yml", "a.yaml"])
@pytest.mark.parametrize("lens", [LENS[:4], LENS, [*LENS, 0.1, 0.02, 0.01, 1e-3, 0, 2e-3, 0]])
def test_opencvs_files_and_its_distortion(cv2, tmp_path, name, lens):
    storage = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
    storage.write("calibration_time", "Thu Jan 7 10:00")
    storage.writeComment("flags: +fix_aspectRatio")
    for key, value in {
        "image_width": 128,
        "image_height": 96,
        "cameraMatrix": K * [[2], [2], [1]],
        "distCoeffs": np.array([lens]),
    }.items():
        storage.write(key, value)
    storage.release()
    scan = fx.Scan.from_depth(DEPTH, tmp_path / name)
    pixels = cv2.projectPoints(scan.points, np.zeros(3), np.zeros(3), K, np.array(lens))[0][:, 0]
    assert_allclose(pixels, np.dstack([COLUMNS, ROWS])[DEPTH > 0], atol=2e-3)
    assert_allclose(scan.to_image(scan.points), pixels, atol=1e-9)
    assert_array_equal(scan.points[:, 2], POINTS[:, 2])


def test_opencvs_fisheye(cv2):
    lens = [0.05, -0.02, 0.01, 0.003]
    scan = fx.Scan.from_depth(DEPTH, {"K": K, "D": lens, "distortion_model": "equidistant"})
    zero = np.zeros(3)
    pixels = cv2.fisheye.projectPoints(scan.points[None], zero, zero, K, np.array(lens))[0][0]
    assert_allclose(pixels, np.dstack([COLUMNS, ROWS])[DEPTH > 0], atol=2e-3)


@pytest.mark.parametrize(
    "model", ["none", "brown_conrady", "inverse_brown_conrady", "kannala_brandt4"]
)
def test_realsenses_distortion(model):
    rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)
    camera = realsense_camera(rs, 64, 48, 60, model, [-0.055, 0.066, 5e-4, 7e-4, -0.02])
    places = np.dstack([COLUMNS, ROWS, DEPTH])[DEPTH > 0].tolist()
    theirs = [rs.rs2_deproject_pixel_to_point(camera, [x, y], z) for x, y, z in places]
    assert_allclose(fx.Scan.from_depth(DEPTH, camera).points, theirs, atol=0.05)


def matrix(values, rows):
    return {"rows": rows, "cols": np.size(values) // rows, "data": np.ravel(values).tolist()}


MESSAGE = {
    "header": {"frame_id": "depth"},
    "height": 48,
    "width": 64,
    "distortion_model": "plumb_bob",
}
CALIBRATION = {
    "image_width": 64,
    "image_height": 48,
    "camera_matrix": matrix(K, 3),
    "distortion_coefficients": matrix(LENS, 1),
    "rectification_matrix": matrix(np.eye(3), 3),
    "projection_matrix": matrix(np.eye(3, 4), 3),
}
CAMERAS = {
    "ros.yaml": yaml.dump(CALIBRATION),
    "ros.json": json.dumps(CALIBRATION),
    "echoed.txt": 2 * (yaml.dump(MESSAGE | {"K": K.ravel().tolist(), "D": LENS}) + "---\n"),
    "ros2.yaml": yaml.dump(MESSAGE | {"k": K.ravel().tolist(), "d": LENS, "roi": {"width": 0}}),
    "opencv4.yml": "%YAML:1.0\n---\nimage_size: [ 64, 48 ]\nK: !!opencv-matrix\n   rows: 3\n"
    "   cols: 3\n   dt: d\n   data: [ 60., 0., 3.1e+01, 0.,\n       62., 25., 0., 0., 1. ]\n"
    "k1: -0.25\nk2: 8e-2\np1: 0.002\np2: -0.003\nk3: -0.01\n",
}


@pytest.mark.parametrize("name", CAMERAS)
def test_one_camera_however_it_was_saved(tmp_path, name):
    (tmp_path / name).write_text(CAMERAS[name], "utf-8-sig", newline="\r\n")
    message = SimpleNamespace(**MESSAGE, k=K.ravel(), d=LENS)
    for camera in map(as_intrinsics, (tmp_path / name, message)):
        assert (camera.fx, camera.fy, camera.cx, camera.cy, camera.size) == (
            60,
            62,
            31,
            25,
            (64, 48),
        )
        assert camera.distortion[:5] == tuple(LENS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: &a [1, 2]\nK: [*a, *a]", "aliases"),
        ("K: !!python/object/apply:os.getcwd []", "camera matrix"),
        ("/etc/camera.json", "no intrinsics"),
        ("K: [60, 62, 31, 25]\nD: [0.1, 0.2, 0.3]", "distortion"),
        ("K: [60, 62, 31, 25]\nmodel: ftheta", "distortion"),
    ],
)
def test_a_bad_camera_names_the_cause(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(fx.InputError, match=rf"a\.yaml: .*{cause}"):
        as_intrinsics(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    ("shape", "camera", "theirs"),
    [
        ((480, 640), (920, 920, 646, 355), "1292×710"),
        ((480, 640), (425, 425, 424, 240), "848×480"),
        ((480, 848), (615, 615, 320, 240), "640×480"),
        ((112, 112), (420, 420, 84, 84), "168×168"),
        ((480, 640), {"K": (920, 920, 640, 360), "width": 1280, "height": 720}, "1280×720"),
    ],
)
def test_intrinsics_of_another_resolution_are_named(shape, camera, theirs):
    with pytest.raises(fx.InputError, match=f"intrinsics .* {theirs} pixels"):
        fx.Scan.from_depth(np.full(shape, 700), camera)


def test_a_cropped_frame_has_its_principal_point_anywhere():
    whole = np.full((480, 640), 700)
    for top, left in (0, 0), (30, 400), (200, 90), (140, 220):
        scan = fx.Scan.from_depth(whole[top:, left:][:200, :200], (700, 700, 320 - left, 240 - top))
        assert_allclose(scan.points[0], [left - 320, top - 240, 700])


def test_other_files_of_metadata_are_no_camera(tmp_path):
    (tmp_path / "ada").mkdir()
    Image.fromarray(DEPTH).save(tmp_path / "ada/1.png")
    (tmp_path / "ada/1_metadata.csv").write_text("age,36")
    (tmp_path / "ada/metadata.json").write_text('{"age": 36}')
    (tmp_path / "intrinsics.json").write_text(json.dumps({"K": K.tolist(), "distortion": False}))
    assert_allclose(fx.read_scan(tmp_path / "ada/1.png").points, POINTS)


def test_record3ds_export(tmp_path):
    metadata = {
        "w": 192,
        "h": 144,
        "dw": 64,
        "dh": 48,
        "K": (K * [[3], [3], [1]]).T.ravel().tolist(),
    }
    (tmp_path / "metadata.json").write_text(json.dumps(metadata | {"fps": 10}))
    for folder in "depth", "rgb":
        (tmp_path / folder).mkdir()
    for number in range(3):
        exr(tmp_path / f"depth/{number}.exr", R=METRES)
        Image.new("RGB", (192, 144), "white").save(tmp_path / f"rgb/{number}.jpg")
    assert_allclose(fx.read_scan(tmp_path / "depth/0.exr").points, POINTS, atol=1e-3)
    frames = [(frame.time, frame.image.shape) for frame in fx.read_frames(tmp_path)]
    assert frames == [(time, (144, 192, 3)) for time in (0, 0.1, 0.2)]
