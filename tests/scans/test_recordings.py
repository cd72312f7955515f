"""Frames of folders, RealSense recordings and Record3D's."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import face3dx as fx
from face3dx.threads import read_ahead
from recorders import record_r3d, record_realsense

CAMERA = {"fx": 60, "fy": 60, "cx": 32, "cy": 24}


@pytest.fixture
def rs():
    return pytest.importorskip("pyrealsense2", exc_type=ImportError)


def wall(count):
    return np.full((48, 64), count, np.uint16)


def plain(level, size=(96, 128)):
    return np.full((*size, 3), (level, 100, 200), np.uint8)


@pytest.mark.parametrize(
    ("depth", "color"), [("{}_depth.png", "{}_color.png"), ("depth/{}.png", "rgb/{}.png")]
)
def test_a_folder_is_read_lazily_in_natural_order(tmp_path, depth, color, caplog):
    for number in range(12):
        for name, pixels in (depth, wall(100 * number)), (color, plain(number)):
            (file := tmp_path / name.format(number)).parent.mkdir(exist_ok=True)
            Image.fromarray(pixels).save(file)
    (tmp_path / "intrinsics.json").write_text(json.dumps(CAMERA | {"depth_scale": 2}))
    (tmp_path / depth.format(11)).write_bytes(b"cut")
    frames = fx.read_frames(tmp_path)
    assert not len(next(frames).points)  # a covered lens is a frame too
    for number, frame in zip(range(1, 11), frames, strict=False):
        assert (frame.points[:, 2] == 200 * number).all() and frame.time is None
        assert (frame.colors == (number, 100, 200)).all() and frame.image.shape == (96, 128, 3)
    assert not list(frames) and re.search(r"dropped: 1\..*11.*not an image", caplog.text)
    first = next(fx.read_frames(tmp_path, color=False, intrinsics=(70, 70, 32, 24)))
    assert first.colors is first.image is None and first.intrinsics.fx == 70
    with pytest.raises(fx.InputError, match="needs a camera"):
        (tmp_path / "intrinsics.json").unlink()
        (tmp_path / depth.format(11)).unlink()
        list(fx.read_frames(tmp_path))


@pytest.mark.parametrize("distance", [20, 60_000])
def test_a_frame_of_a_stream_may_show_nothing_in_range(distance):
    depth, camera = np.full((48, 64), distance, np.uint16), (70, 70, 32, 24)
    assert fx.Scan.from_depth(depth, camera, time=0).points[0, 2] == distance
    with pytest.raises(fx.InputError, match="impossible size"):
        fx.Scan.from_depth(depth, camera)


def test_a_far_wall_is_an_empty_hall_until_its_face_is_asked_for():
    hall = fx.Scan.from_depth(np.full((48, 64), 9000, np.uint16), (70, 70, 32, 24))
    assert fx.find_faces(hall) == []
    with pytest.raises(fx.NoFaceError, match=r"9000 mm away.*depth-scale"):
        fx.register(hall)


def test_what_is_no_recording_is_named(tmp_path, monkeypatch):
    with pytest.raises(fx.InputError, match=r"walk\.bag: No such file"):
        fx.read_frames(tmp_path / "walk.bag")
    with pytest.raises(fx.InputError, match="no depth frames"):
        list(fx.read_frames(tmp_path))
    (tmp_path / "walk.r3d").write_bytes(b"PK")
    monkeypatch.setitem(sys.modules, "lzfse", None)
    with pytest.raises(fx.InputError, match=r"walk\.r3d.*face3dx\[record3d\]"):
        list(fx.read_frames(tmp_path / "walk.r3d"))


def test_every_realsense_frame_comes_once_with_the_nearest_colour(rs, tmp_path):
    depths = [(5000 + 33 * n, wall(1000 + n)) for n in range(40)]
    pictures = [(5010 + 66 * n, plain(n)[..., ::-1].copy()) for n in range(15)]
    path = record_realsense(rs, tmp_path / "walk.db3", depths, pictures, form="bgr8")
    frames = list(fx.read_frames(path))
    assert [frame.time for frame in frames] == pytest.approx([t / 1000 for t, _ in depths])
    assert [frame.points[0, 2] for frame in frames] == [500 + n / 2 for n in range(40)]
    assert [list(f.image[0, 0]) for f in frames[:30]] == [[n // 2, 100, 200] for n in range(30)]
    assert frames[-1].colors is None
    assert next(fx.read_frames(path, color=False)).colors is None  # and it is left half played


def test_a_realsense_recording_that_is_damaged_in_the_middle_says_so(rs, tmp_path, caplog):
    noise = np.random.default_rng(0).integers(500, 2000, (480, 640), np.uint16)
    path = record_realsense(rs, tmp_path / "walk.db3", [(33 * n, noise) for n in range(1, 61)], [])
    saved = path.read_bytes()
    middle = len(saved) * 101 // 240  # within a frame, which the SDK does not read at the start
    path.write_bytes(saved[:middle] + bytes(9000) + saved[middle + 9000 :])
    assert 0 < sum(1 for _ in fx.read_frames(path)) < 45 and "Is it damaged?" in caplog.text


@pytest.mark.parametrize(
    ("kind", "form", "pixel", "level"),
    [("infrared", "y8", np.uint8(77), 77), ("color", "yuyv", np.uint16(0x8060), 93)],
)
def test_realsenses_other_pictures(rs, tmp_path, kind, form, pixel, level):
    shots = [[(100, pixels)] for pixels in (wall(1000), np.full((48, 64), pixel))]
    (frame,) = fx.read_frames(record_realsense(rs, tmp_path / "a.db3", *shots, kind, form))
    assert (frame.image == level).all()  # BT.601 takes Y from 16 to 235


def test_realsense_points_and_colours_are_the_sdks(rs, tmp_path):
    rows, columns = np.indices((96, 128))
    picture = np.dstack([columns, rows, np.full_like(rows, 9)]).astype(np.uint8)
    depth = (800 + 5 * columns[:48, :64]).astype(np.uint16)
    shots = [[(33 * n, pixels) for n in range(1, 6)] for pixels in (depth, picture)]
    path = record_realsense(rs, tmp_path / "walk.db3", *shots)
    config, pipeline, cloud = rs.config(), rs.pipeline(), rs.pointcloud()
    config.enable_device_from_file(str(path))
    pipeline.start(config)
    pair = pipeline.wait_for_frames()
    cloud.map_to(pair.get_color_frame())
    theirs = cloud.calculate(pair.get_depth_frame())
    pipeline.stop()

    frame = next(fx.read_frames(path))
    assert np.allclose(frame.points, 1000 * np.asarray(theirs.get_vertices(2)), atol=1e-3)
    pixels = np.asarray(theirs.get_texture_coordinates(2)) * (128, 96)
    assert np.allclose(frame.to_image(frame.points), pixels, atol=1e-2)
    seen = frame.colors.any(axis=1)
    assert 0.8 < seen.mean() < 1 and np.abs(frame.colors[seen, :2] - pixels[seen]).max() < 0.51


@pytest.mark.parametrize("recent", [True, False])
def test_record3d_frames(tmp_path, recent):
    metadata = {"w": 128, "h": 96, "fps": 20, "K": [120, 0, 0, 0, 120, 0, 64, 48, 1]}
    if recent:
        metadata |= {"dw": 64, "dh": 48, "frameTimestamps": [n * n / 100 for n in range(12)]}
        metadata["perFrameIntrinsicCoeffs"] = [[120 + n, 120 + n, 64, 48] for n in range(12)]
    metres = [wall(400 + 10 * n) / 1000 for n in range(12)]
    metres[0][0, 1] = np.nan
    images = [plain(20 * n) for n in range(12)]
    path = record_r3d(pytest.importorskip("lzfse"), tmp_path / "a.r3d", metres, images, **metadata)
    if not recent:
        shutil.unpack_archive(path, path := tmp_path / "unzipped", "zip")
    frames = list(fx.read_frames(path))
    assert [len(frame.points) for frame in frames] == [48 * 64 - 1] + [48 * 64] * 11
    for n, frame in enumerate(frames):
        z, focal = 400 + 10 * n, 120 + n * recent
        assert frame.points[0] == pytest.approx([-64 / focal * z, -48 / focal * z, z])
        assert frame.time == (n * n / 100 if recent else n / 20)
        assert np.allclose(frame.colors, (20 * n, 100, 200), atol=3)


def test_reading_ahead_keeps_the_order_and_holds_an_error_until_its_turn():
    made = []

    def frames():
        for number in range(5):
            made.append(number)
            yield number
        raise fx.InputError("is cut short")

    taken = []
    with pytest.raises(fx.InputError, match="cut short"):
        for frame in read_ahead(frames()):
            taken.append(frame)
            assert len(made) <= len(taken) + 1
    assert taken == [0, 1, 2, 3, 4]
