"""Damaged files give our error or a sound result. FACE3DX_FUZZ sets the number of examples."""

import os
import random
import re
import time

import numpy as np
import pytest

import face3dx as fx
from face3dx.scans import LANDMARKS, read_landmarks
from face3dx.scans.intrinsics import as_intrinsics
from landmark_writers import LANDMARK_WRITERS
from writers import WRITERS, hill, write

EXAMPLES = int(os.environ.get("FACE3DX_FUZZ", 25))
WORDS = [b"", b"0", b"-1", b"3", b"1e999", b"nan", b"4294967295", b"1000000000", b"9" * 30, b"0.5"]
WORDS += [b"[", b"]", b"{", b"}", b'"', b",", b"#", b"\n", b"\0", b"\xff\xff\xff\x7f", b"USE Outer"]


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
            assert str(error).startswith(str(path.parent)) and "\n" not in str(error)
        assert time.process_time() - start < 5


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


def test_manifests(tmp_path):
    (tmp_path / "a.ply").touch()
    (tmp_path / "list.csv").write_text('path,subject,role,note\na.ply,ada,probe,"x, y"\n' * 2)
    for data in survivors(tmp_path / "list.csv", fx.load_dataset):
        assert all(data.subjects) and all(file.path.is_file() for file in data.scans.files)
