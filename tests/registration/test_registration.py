import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.arrays import lengths_of
from face3dx.demo import Person, photograph
from face3dx.geometry import apply_pose
from face3dx.registration import align, learn_average_face, locate, starting_face
from face3dx.registration.cleaning import without_spikes


def places(landmarks):
    return np.array(list(landmarks.values()))


def gap(face, other):
    return lengths_of(face.points - other.points).mean()


@pytest.mark.parametrize("turn", [(0, 0, 0), (45, 0, 0), (-30, 20, 10), (0, -25, 90), (10, 0, 180)])
@pytest.mark.parametrize(("noise", "spacing"), [(0.3, 1.2), (1.5, 3)])
def test_landmarks_are_found(turn, noise, spacing):
    shot = photograph(Person(3), turn=turn, noise=noise, spacing=spacing)
    found = fx.register(shot.scan()).landmarks
    assert list(found) == list(shot.landmarks)
    assert lengths_of(places(found) - places(shot.landmarks)).max() < 6


def test_a_face_is_upright_float32_millimetres_on_the_scan(scan, face):
    assert face.points.dtype == np.float32 and face.points.shape == face.average.points.shape
    upright = dict(
        zip(face.landmarks, apply_pose(face.face_from_scan, places(face.landmarks)), strict=True)
    )
    assert np.abs(upright["nose_tip"]).max() < 8
    assert upright["right_eye_outer"][0] < -35 and upright["right_eye_outer"][1] > 20
    off_scan = fx.KDTree(apply_pose(face.face_from_scan, scan.points)).query(face.points)[0]
    assert np.median(off_scan[face.seen]) < 1


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.001, 0), (0.1, 50), (1, 1e6)])
@pytest.mark.parametrize("seed", range(3))
def test_frame_and_unit_do_not_matter(scan, face, scale, shift, seed):
    def move(points):
        return Rotation.random(rng=seed).apply(points) * scale + shift

    moved = fx.register(fx.Scan(move(scan.points), scan.colors))
    assert gap(moved, face) < 0.15
    assert_allclose(places(moved.landmarks), move(places(face.landmarks)), atol=0.5 * scale, rtol=0)


def test_clutter_and_repeats_do_not_matter(scan, face):
    x, y = np.mgrid[-700:700:5, -500:500:5].reshape(2, -1)
    wall = np.c_[x, y, np.full(len(x), 1100)]
    ball = 45 * Rotation.random(4000, rng=0).apply([0, 0, 1]) + (120, 120, 620)
    points = np.vstack(
        [wall, ball, scan.points, scan.points, np.tile(scan.points[5000], (9000, 1))]
    )
    assert gap(fx.register(fx.Scan(points)), face) < 0.15


@pytest.mark.parametrize("side", [-1, 1])
def test_of_two_faces_the_largest_is_taken_and_the_user_is_told(scan, face, side, caplog):
    further = photograph(Person(1), spacing=2.4).scan().points + np.array([260 * side, 0, 350])
    assert gap(fx.register(fx.Scan(np.vstack([further, scan.points][::side]))), face) < 0.15
    assert "2 faces" in caplog.text


def test_quality():
    quality = fx.register(photograph(Person(3), turn=(-40, 0, 0), noise=1).scan()).quality
    assert (quality.yaw, quality.pitch) == pytest.approx((40, 0), abs=8)
    assert 0.6 < quality.coverage < 0.97 and 0.5 < quality.noise < 1.2 and 0.5 < quality.fit < 4


def test_spikes_are_removed(scan, face):
    points = scan.points.copy()
    points[np.random.default_rng(0).random(len(points)) < 0.01, 2] -= 15
    cleaned = fx.register(fx.Scan(points))
    assert gap(cleaned, face) < 0.15
    assert (fx.KDTree(face.surface).query(cleaned.surface)[0] > 4).mean() < 0.003


@pytest.mark.parametrize("turn", [0, 50])
def test_the_spikes_are_those_that_a_search_around_every_point_finds(turn):
    points = photograph(Person(3), turn=(turn, 0, 0)).scan().points
    random = np.random.default_rng(0)
    points[::40, 2] -= random.uniform(0, 30, len(points[::40]))
    distances, neighbours = cKDTree(points).query(points, 6)
    spikes = distances[:, -1] > 3 * distances[neighbours, -1].min(axis=1)
    found = ~without_spikes(points)
    assert spikes.sum() > 50 and not (found & ~spikes).any() and found.sum() > 0.98 * spikes.sum()


def test_the_spikes_of_a_very_dense_scan_do_not_pass_for_a_cover():
    dense, usual = (photograph(Person(3), noise=0.2, spacing=s).scan() for s in (0.25, 1))
    points, random = dense.points.copy(), np.random.default_rng(0)
    points[::101] *= random.normal(1, 0.03, (len(points[::101]), 1))
    face = fx.register(fx.Scan(points, dense.colors))
    assert face.covered == 0 and face.seen.mean() > 0.97 and gap(face, fx.register(usual)) < 0.15


@pytest.mark.parametrize("radius", [7, 25])
def test_a_hole_is_filled_and_remembered(scan, face, radius):
    cheek = face.points[lengths_of(face.points[:, :2] - (36, -8)).argmin()]
    kept = lengths_of(apply_pose(face.face_from_scan, scan.points) - cheek) > radius
    holed = fx.register(fx.Scan(scan.points[kept], scan.colors[kept]))
    from_centre = lengths_of(face.points - cheek)
    assert not holed.seen[from_centre < radius - 4].any()
    assert holed.seen[face.seen & (from_centre > radius + 3)].mean() > 0.99
    assert lengths_of(holed.points - face.points)[from_centre < radius].mean() < 0.8


def not_faces():
    rng = np.random.default_rng(0)
    x, y = np.mgrid[-120:120:1.5, -120:120:1.5].reshape(2, -1)
    ball = Rotation.random(40_000, rng=0).apply([0, 0, 1])
    yield "plane", np.c_[x, y, rng.normal(0, 0.3, len(x))]
    yield "rough plane", np.c_[x, y, rng.normal(0, 2, len(x))]
    yield "sphere", 90 * ball
    yield "egg", ball[ball[:, 2] > 0] * (75, 110, 95)
    yield "noise", rng.uniform(-100, 100, (20_000, 3))
    yield "line", np.outer(x, (1, 1, 1))
    yield "one point", np.ones((5000, 3))
    yield "nothing", np.zeros((0, 3))


@pytest.mark.parametrize("points", dict(not_faces()).values(), ids=dict(not_faces()))
def test_no_face(points):
    with pytest.raises(fx.NoFaceError):
        fx.register(fx.Scan(points))


@pytest.mark.parametrize("scale", [1, 0.001])
@pytest.mark.parametrize("keep", [slice(None), slice(2, 6)])
def test_given_landmarks_are_kept_and_lead_to_the_same_face(shot, scan, face, scale, keep):
    given = {name: place * scale for name, place in list(shot.landmarks.items())[keep]}
    marked = fx.register(fx.Scan(scan.points * scale, landmarks=given))
    assert gap(marked, face) < 0.15 and len(marked.landmarks) == 7
    assert_allclose([marked.landmarks[name] for name in given], places(given))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda p: p[[3, 2, 1, 0, 4, 6, 5]], "mirrored"),
        (lambda p: p[[4, 1, 6, 3, 0, 5, 2]], "laid out"),
        (lambda p: p[:, :1] * (1, 1, 1), "one line"),
        (lambda p: p / 1000, "unit"),
        (lambda p: p + 300, "not on the scan"),
    ],
)
def test_wrong_landmarks_name_the_cause(shot, scan, spoil, cause):
    landmarks = dict(zip(shot.landmarks, spoil(places(shot.landmarks)), strict=True))
    with pytest.raises(fx.InputError, match=cause):
        fx.register(fx.Scan(scan.points, landmarks=landmarks))


def test_rescaling_takes_the_size_out(shot, scan):
    def registered(size, rescale):
        landmarks = {name: size * place for name, place in shot.landmarks.items()}
        crop = locate(fx.Scan(size * scan.points, landmarks=landmarks))
        return align(crop, starting_face(fx.Registration(rescale=rescale)))

    assert gap(registered(1, True), registered(1.1, True)) < 0.2
    assert gap(registered(1, False), registered(1.1, False)) > 1


def test_the_average_moves_to_the_faces_whatever_their_order():
    crops = [locate(photograph(Person(5), seed).scan()) for seed in range(4)]
    start = starting_face(fx.Registration())
    learned = learn_average_face(crops, start.settings)
    assert gap(align(crops[0], learned), learned) < 0.3 * gap(align(crops[0], start), start)
    assert_array_equal(learn_average_face(crops[::-1], start.settings).points, learned.points)
