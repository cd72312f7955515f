"""Floors on scans that are not part of the project."""

import subprocess
import sys

import numpy as np
import pytest

import face3dx as fx
from face3dx.scans import read_landmarks


def landmark_errors(scan, truth):
    found = fx.register(scan).landmarks
    return [np.linalg.norm(found[name] - place) for name, place in read_landmarks(truth).items()]


@pytest.mark.parametrize(
    ("release", "color", "floor"),
    [("v1", None, 0.93), ("v1", False, 0.83), ("v2", None, 0.9), ("v2", False, 0.75)],
)
def test_rank1_on_kinect_scans(shared, release, color, floor):
    data = fx.load_dataset(shared / f"data/rap3df/{release}.csv", color=color)
    assert fx.evaluate(data).rank1 >= floor


def test_landmarks_on_a_real_mesh(shared):
    james = shared / "data/heads/james"
    assert max(landmark_errors(james / "james.obj", james / "landmarks.csv")) < 7


def test_landmarks_on_simulated_scans(shared, tmp_path):
    subprocess.run(
        [sys.executable, shared / "tools/simulate_scans.py", "tiny", tmp_path], check=True
    )
    data = fx.load_dataset(tmp_path / "manifest.csv", landmarks=False)
    truths = [tmp_path / name for name in data.conditions["true_landmarks"]]
    errors = np.array(list(map(landmark_errors, data.scans, truths, strict=True)))
    assert np.median(errors) < 2.5 and errors.mean(axis=1).max() < 10


@pytest.mark.parametrize(("release", "scan"), [("v1", 4), ("v2", 131)])
def test_a_wide_grin_is_not_taken_for_eyes(shared, release, scan):
    marks = fx.register(
        fx.load_dataset(shared / f"data/rap3df/{release}.csv").scans[scan]
    ).landmarks
    assert marks["left_eye_inner"][1] < marks["nose_tip"][1] < marks["mouth_left"][1]  # y is down
