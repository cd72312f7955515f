"""What else a scanner sees, and what goes wrong in its points."""

from copy import copy

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.arrays import lengths_of
from face3dx.demo import Head, Person, photograph, room
from face3dx.geometry import apply_pose
from face3dx.scans import LANDMARKS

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


ADA, BOB = Person(7), Person(1)


def bare(scan):
    return fx.Scan(scan.points, scan.colors)


def assert_at(faces, heads):
    noses = [head.landmarks[LANDMARKS.index("nose_tip")] for head in heads]
    np.testing.assert_allclose([face.position for face in faces], noses, atol=12)


@pytest.mark.parametrize("given", [copy, bare])
def test_every_face_of_a_noisy_room_is_found_and_the_nearest_comes_first(given):
    heads = [
        Head(BOB, (-150, 0, 780), (55, 0, 0)),  # which has fewer points than the next
        Head(ADA, (110, -20, 860)),
        Head(Person(2), (470, -150, 1300), (-15, 10, 0)),
    ]
    faces = fx.find_faces(given(room(heads)))
    assert_at(faces, heads)
    assert len({face.digest for face in faces}) == 3 and faces[2].faces == 3


@pytest.mark.parametrize("given", [copy, bare])
def test_an_empty_room_has_no_face_and_its_scale_is_not_blamed(given):
    assert fx.find_faces(given(room())) == []
    with pytest.raises(fx.NoFaceError, match="no face is in view"):
        fx.register(given(room()))


def test_a_result_says_how_many_faces_there_were_and_which_was_judged(tmp_path, caplog):
    gallery, stranger = fx.Gallery(tmp_path / "door.db"), Head(BOB, (-120, 0, 700))
    gallery.enroll("ada", room([Head(ADA, (0, 0, 650))]))
    frame = room([stranger, Head(ADA, (140, 0, 950))], 1)
    result = gallery.identify(frame)
    assert not result and result.as_dict()["faces"] == 2 and "2 faces" in caplog.text
    assert_at([result], [stranger])
    assert [gallery.identify(face).subject for face in fx.find_faces(frame)] == [None, "ada"]


@pytest.mark.parametrize("size", [0.55, 0.75, 1.45, 2.2])
def test_a_second_head_of_another_size_is_counted(scan, size, caplog):
    other = (photograph(BOB).scan().points - (0, 0, 700)) * size + (200 + 100 * size, 0, 700)
    fx.register(fx.Scan(np.vstack([scan.points, other])))
    assert "2 faces" in caplog.text
