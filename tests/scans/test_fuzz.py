"""Damaged files give our error or a sound result. FACE3DX_FUZZ sets the number of examples."""

import csv
import json
import os
import random
import re
import time
import traceback
from contextlib import nullcontext

import numpy as np
import pytest

import face3dx as fx
from face3dx.files import reading
from face3dx.scans import LANDMARKS, read_landmarks
from face3dx.scans.formats import READERS
from face3dx.scans.intrinsics import as_intrinsics
from landmark_writers import LANDMARK_WRITERS
from test_cameras import CAMERAS, CONTAINERS, K
from test_meshes import MAPPED, PLYS, gltf, moved, ply
from writers import WRITERS, hill, packed, write

EXAMPLES = int(os.environ.get("FACE3DX_FUZZ", 25))
WORDS = [b"", b"0", b"-1", b"3", b"1e999", b"nan", b"4294967295", b"1000000000", b"9" * 30, b"0.5"]
WORDS += [b"[", b"]", b"{", b"}", b'"', b",", b"#", b"\n", b"\0", b"\xff\xff\xff\x7f", b"USE Outer"]

# What the system, a codec or a parser written in C says of a file, from within our own frames.
REFUSALS = (OSError, EOFError, MemoryError, RecursionError, UnicodeError, csv.Error)


def is_our_bug(error):
    """Our code refuses with InputError. What else `reading` had to catch from it is a slip."""
    *_, (raiser, _) = traceback.walk_tb(error.__traceback__)
    if raiser.f_code is not reading.__wrapped__.__code__ or isinstance(error.__cause__, REFUSALS):
        return False
    modules = [f.f_globals["__name__"] for f, _ in traceback.walk_tb(error.__cause__.__traceback__)]
    # NumPy raises on behalf of its caller.
    return [name for name in modules if not name.startswith("numpy")][-1].startswith("face3dx")


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        # Headers are short, and hold most of what can go wrong.
        at = rng.randrange(min(len(content), rng.choice([40, 400, 10**6])) + 1)
        end = at + rng.choice([0, 1, 4, 60])
        if word := rng.random() < 0.5 and re.compile(rb"[\w.+-]+").search(content, at):
            at, end = word.span()
        middle = rng.choice([*WORDS, rng.randbytes(end - at), content[at:end] * 3])
        content = content[:at] + middle + content[end:] * (rng.random() > 0.1)
    return content


def survivors(path, read):
    clean, rng = path.read_bytes(), random.Random(path.name)
    for _ in range(EXAMPLES):
        path.write_bytes(damaged(clean, rng))
        start = time.process_time()
        try:
            yield read(path)
        except fx.InputError as error:
            assert not is_our_bug(error), path.read_bytes()
            assert str(error).startswith(str(path.parent)) and "\n" not in str(error)
        assert time.process_time() - start < 5


@pytest.mark.parametrize(
    ("code", "is_bug"),
    [
        ("misspelt", True),
        ("path.rows", True),
        ("len(path)", True),
        ("{}['vertex']", True),
        ("[][0]", True),
        ("1 // 0", True),
        ("np.reshape(np.ones(4), 3)", True),
        ("json.loads(None)", False),
        ("open(path / 'absent')", False),
    ],
)
def test_a_bug_in_a_parser_fails_the_fuzzing(tmp_path, monkeypatch, code, is_bug):
    module = {"__name__": "face3dx.scans.formats.ply", "np": np, "json": json}
    monkeypatch.setitem(READERS, ".ply", eval(f"lambda path, options: {code}", module))
    scans = survivors(write(hill(4, 5), tmp_path, "points.ply"), fx.read_scan)
    with pytest.raises(AssertionError) if is_bug else nullcontext():
        assert not list(scans)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.filterwarnings("ignore:::PIL", "ignore::UserWarning", "ignore::DeprecationWarning")
def test_scans(tmp_path, monkeypatch, name):
    monkeypatch.setattr("face3dx.scans.formats.sampling.MOST_SAMPLES", 1000)
    for scan in survivors(write(hill(4, 5), tmp_path, name), fx.read_scan):
        assert np.isfinite(scan.points).all() and scan.points.shape[1] == 3
        assert scan.colors is None or scan.colors.shape == scan.points.shape


@pytest.mark.parametrize("name", LANDMARK_WRITERS)
def test_landmarks(tmp_path, shot, name):
    (tmp_path / name).write_text(LANDMARK_WRITERS[name](shot.landmarks))
    for places in survivors(tmp_path / name, read_landmarks):
        assert set(places) <= set(LANDMARKS)
        assert all(place.shape == (3,) and np.isfinite(place).all() for place in places.values())


@pytest.mark.parametrize("name", ["scan_depth.png", "scan_depth.tiff"])
def test_intrinsics(tmp_path, name):
    write(hill(4, 5), tmp_path, name)
    for camera in survivors(tmp_path / "intrinsics.json", as_intrinsics):
        assert 0 < camera.fx < np.inf and 0 < camera.fy < np.inf


@pytest.mark.parametrize("name", CAMERAS)
def test_intrinsics_of_ros_and_opencv(tmp_path, name):
    (tmp_path / name).write_text(CAMERAS[name])
    for camera in survivors(tmp_path / name, as_intrinsics):
        assert np.isfinite([camera.fx, *camera.distortion]).all()


@pytest.mark.parametrize("name", CONTAINERS)
def test_depth_frames(tmp_path, name):
    CONTAINERS[name](tmp_path / name)
    for scan in survivors(tmp_path / name, lambda path: fx.read_scan(path, intrinsics=K)):
        assert np.isfinite(scan.points).all()


LAYOUTS = {f"{i}.ply": ply("ascii", *layout[:2]) for i, layout in enumerate(PLYS.values())}
LAYOUTS["a.gltf"] = json.dumps(gltf(MAPPED, moved(offset=[1, 0], rotation=1))).encode()


@pytest.mark.parametrize("name", LAYOUTS)
def test_rarer_meshes(tmp_path, name):
    for image in ("plain.png", "four quarters.png"):
        hill(4, 5).save_image(tmp_path / image)
    (tmp_path / name).write_bytes(LAYOUTS[name])
    for scan in survivors(tmp_path / name, lambda path: fx.read_scan(path, unit="mm")):
        assert np.isfinite(scan.points).all()


def test_manifests(tmp_path):
    (tmp_path / "a.ply").touch()
    (tmp_path / "list.csv").write_text('path,subject,role,note\na.ply,ada,probe,"x, y"\n' * 2)
    for data in survivors(tmp_path / "list.csv", fx.load_dataset):
        assert all(data.subjects) and all(file.path.is_file() for file in data.scans.files)


TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0\nusemtl skin\nf 1/1 2/1 3/1\n"
FLAT = json.dumps(
    {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": [1, 2, 3]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 24}],
        "buffers": [{"uri": "data:;base64," + "A" * 32}],
    }
)
POINT = '{"markups": [{"controlPoints": [{"label": "prn"%s}]}]}'


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.gltf", "[]", "is missing, or is not a list"),
        ("a.gltf", '{"accessors": [{}]}', '"count" is missing'),
        ("a.gltf", '{"nodes": [3]}', '"nodes" is not an object'),
        ("a.gltf", '{"scenes": [{"nodes": [0]}]}', "node 0, which is not there"),
        ("a.gltf", '{"scenes": [{"nodes": [0]}], "nodes": [{"mesh": 2}]}', "mesh 2, which"),
        ("a.obj", "mtllib skin.mtl\n" + TRIANGLE, "not pairs of numbers"),
        ("a.gltf", FLAT, "not rows of x, y and z"),
        ("a.wrl", "#VRML V2.0\nTransform { rotation 0 0 1 }", "rotation .* 3 numbers, not 4"),
        ("a.wrl", "#VRML V2.0\nTransform { scale 2 }", "scale .* 1 numbers, not 3"),
        ("a.wrl", "#VRML V1.0\nMatrixTransform { matrix 1 0 }", "2 numbers, not 16"),
        ("a.pp", '<PickedPoints><point name="prn" x="1.2.3"/></PickedPoints>', "prn: '1.2.3'"),
        ("a.json", POINT % "", '"position" is missing'),
        ("a.json", POINT % ', "position": [1]', "prn needs all of x, y and z"),
    ],
)
def test_damage_that_is_rarely_drawn_is_named(tmp_path, name, text, cause):
    write(hill(4, 5), tmp_path, "textured.obj")
    (tmp_path / name).write_text(text)
    read = fx.read_scan if (tmp_path / name).suffix in READERS else read_landmarks
    with pytest.raises(fx.InputError, match=cause):
        read(tmp_path / name)


def test_corners_that_are_stored_as_floats(tmp_path):
    sheet = hill(4, 5)
    path = write(sheet, tmp_path, "triangles.ply")
    expected, content = fx.read_scan(path).points, path.read_bytes()
    faces = packed(([3] * len(sheet.triangles), "u1"), (sheet.triangles, "<f4"))
    path.write_bytes(content[: -len(faces)].replace(b"uchar int", b"uchar float") + faces)
    assert np.array_equal(fx.read_scan(path).points, expected)
