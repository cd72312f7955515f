"""What else a scanner sees, and what goes wrong in its points."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.arrays import lengths_of
from face3dx.demo import Person, photograph
from face3dx.geometry import apply_pose

SPHERE = Rotation.random(12_000, rng=0).apply([0, 0, 1])
BACK_OF_HEAD = SPHERE[SPHERE[:, 2] < 0] * (78, 110, 95) + (0, 25, -95)
SHOULDERS = SPHERE * (220, 70, 110) + (0, -220, -110)
WALL = np.c_[np.mgrid[-600:600:8, -500:500:8].reshape(2, -1).T, np.full(150 * 125, -400)]
# In the face's frame, where the nose tip is the origin and z is towards the sensor.
ADDED = {
    "a whole head": [BACK_OF_HEAD],
    "a bust before a wall": [BACK_OF_HEAD, SHOULDERS, WALL],
    "a shoulder nearer than the nose": [SPHERE * (90, 60, 90) + (150, -190, 0)],
    "hair nearer than the nose": [SPHERE * (75, 30, 50) + (0, 120, -15)],
    "bad points": [np.repeat([[np.nan] * 3, [np.inf, 0, 0], [30, 30, 30]], 5000, axis=0)],
}


@pytest.fixture(scope="module")
def recognizer(people, scan):
    gallery = people.with_role("gallery")
    return fx.Recognizer().fit([*gallery.scans, scan], [*gallery.subjects, "this one"])


@pytest.fixture(scope="module")
def points():
    probe = photograph(Person(7), seed=3).scan()
    return apply_pose(fx.register(probe).face_from_scan, probe.points)


@pytest.mark.parametrize("added", ADDED.values(), ids=ADDED)
def test_the_same_face_and_person_in_metres_on_its_side_and_facing_away(recognizer, points, added):
    turn = Rotation.from_euler("zy", [90, 180], degrees=True).as_matrix()
    with np.errstate(invalid="ignore"):
        scene = fx.Scan(np.vstack([points, *added]) @ turn / 1000 + 1e6)
    gaps = lengths_of(fx.register(scene).points - fx.register(fx.Scan(points)).points)
    assert gaps.mean() < 0.3 and recognizer.predict([scene]) == ["this one"]


def test_the_chin_is_nearer_than_the_nose(recognizer):
    shots = [photograph(Person(7), turn=(0, pitch, 0)) for pitch in (-35, 35)]
    for shot in shots:
        found = fx.register(shot.scan()).landmarks["nose_tip"]
        assert lengths_of(found - shot.landmarks["nose_tip"]) < 6
    assert any(np.percentile(s.scan().points[:, 2], 1) < s.landmarks["nose_tip"][2] for s in shots)


def test_no_face_is_nobody(recognizer):
    noise = np.random.default_rng(0).uniform(-100, 100, (9000, 3))
    scans = [fx.Scan(p) for p in (WALL, 90 * SPHERE, noise, np.zeros((48, 64, 3)))]
    assert list(recognizer.predict(scans)) == [None] * 4
