"""What is a face, how large it is, and which of its points are skin."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter
from scipy.spatial import cKDTree

import face3dx as fx
from face3dx.arrays import lengths_of, unit_vectors
from face3dx.demo import Person, photograph
from face3dx.gallery.records import put_region, stored_region
from face3dx.geometry import apply_pose
from face3dx.registration import Region, cleaned, cut_out
from face3dx.registration.network import WEIGHTS_FILE, forward
from face3dx.storage.database import transaction
from face3dx.storage.store import Store

X, Y = np.mgrid[-110:110:1.5, -110:110:1.5]


def test_the_network_gives_what_pytorch_gave():
    with np.load(Path(__file__).with_name("network_reference.npz")) as stored:
        image, face, size, landmarks, covered = stored.values()
    ours = forward(image / np.float32(127))
    # The weights are stored in half precision.
    assert_allclose([ours.face, np.log(ours.size) * 10], [face, size * 10], atol=0.02)
    assert_allclose(ours.landmarks, landmarks, atol=0.05)
    assert_allclose(ours.covered, covered, atol=0.05)
    assert WEIGHTS_FILE.stat().st_size < 3e6


def cloth(seed):
    heights = gaussian_filter(np.random.default_rng(seed).normal(size=X.shape), 7 + seed)
    return np.dstack([X, Y, 9 * heights / heights.std()])


def print_with_a_nose(radius):
    nose = 24 * np.maximum(1 - np.hypot(X / 19, np.where(Y > 0, Y / 48, Y / 14)), 0)
    z = np.sqrt(np.maximum(radius**2 - X**2, 0)) - radius - 24 + nose
    return np.dstack([X, Y, z])[np.abs(X) < 0.95 * radius]


@pytest.mark.parametrize("points", [*map(cloth, range(4)), *map(print_with_a_nose, (65, 85))])
def test_things_are_no_face(points):
    with pytest.raises(fx.NoFaceError, match="no face"):
        fx.register(fx.Scan(points))


def test_landmarks_do_not_make_a_face_of_a_print(face):
    points = print_with_a_nose(75)
    wanted = face.average.landmarks
    places = points[cKDTree(points[:, :2]).query(wanted[:, :2])[1]]
    with pytest.raises(fx.NoFaceError, match="at the given landmarks") as caught:
        fx.register(fx.Scan(points, landmarks=dict(zip(face.landmarks, places, strict=True))))
    assert len(caught.value.candidate) > 1000


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("size", [0.5, 0.68, 1.6, 2, 3])
def test_a_head_of_any_size_is_registered_but_not_matched(size, marked, shot, scan, face, tmp_path):
    landmarks = {name: size * place for name, place in shot.landmarks.items()} if marked else None
    scaled = fx.Scan(size * scan.points, landmarks=landmarks)
    found = fx.register(scaled)
    assert found.quality.size == pytest.approx(size, rel=0.1) and face.quality.size == 1
    tip = apply_pose(np.linalg.inv(found.face_from_scan), np.zeros(3)) / size
    assert lengths_of(tip - shot.landmarks["nose_tip"]) < 5
    with pytest.raises(fx.RefusedError, match="times life size"):
        fx.compare(scan, found)
    with pytest.raises(fx.RefusedError, match="times life size"):
        fx.Gallery(tmp_path / "g.db").enroll("ada", scaled)
    assert fx.compare(scan, [found, fx.Scan(scaled.points, unit=1 / size)])


def test_a_unit_may_be_a_number(scan, tmp_path, face3dx):
    np.save(tmp_path / "inches.npy", scan.points / 25.4)
    face = fx.register(fx.read_scan(tmp_path / "inches.npy", unit="25.4"))
    assert lengths_of(face.face_from_scan[0, :3]) == pytest.approx(25.4)
    for unit in ("inch", 0, -1, np.nan, True):
        with pytest.raises(fx.InputError, match="a unit is"):
            fx.Scan(scan.points, unit=unit)


def masked(person, seed=0):
    """The scan, and which of its points are on a cup over the nose and the mouth."""
    shot = photograph(Person(person), seed)
    scan = shot.scan()
    x, y, z = ((scan.points - shot.landmarks["nose_tip"]) * (1, -1, -1)).T
    cup = 6 - (x / 9) ** 2 - ((y + 15) / 14) ** 2
    under = (y < 14 - 0.2 * np.abs(x)) & (cup > z)
    scan.points[under, 2] -= (cup - z)[under]
    scan.colors[under] = 230
    return scan, under


def test_a_mask_is_not_seen_and_not_enrolled_but_its_wearer_is_known(tmp_path):
    scan, under = masked(3, seed=1)
    face = fx.register(scan)
    cup = cKDTree(apply_pose(face.face_from_scan, scan.points[under]))
    assert (cup.query(face.surface)[0] < 0.5).sum() < 0.1 * under.sum()
    x, y, _ = face.average.points.T
    assert face.seen[(abs(x) < 35) & (y < -5)].mean() < 0.05 < 0.9 < face.seen[y > 25].mean()

    gallery = fx.Gallery(tmp_path / "g.db")
    gallery.enroll_all([photograph(Person(n)).scan() for n in range(6)], map(str, range(6)))
    with pytest.raises(fx.RefusedError, match="covered"):
        gallery.enroll("masked", face)
    assert gallery.identify(face).subject == "3"
    assert not any(gallery.identify(masked(stranger)[0]) for stranger in range(10, 16))


@pytest.mark.parametrize("depth", [4, 7, 10, 20])
def test_a_shell_under_the_skin_is_left_out(depth, scan, face):
    outer = apply_pose(face.face_from_scan, scan.points)
    inner = outer - depth * unit_vectors(outer - (0, 0, -100))
    both = fx.register(fx.Scan(np.vstack([outer, inner])))
    points = apply_pose(np.linalg.inv(both.face_from_scan), both.points[both.seen])
    assert np.quantile(cKDTree(outer).query(points)[0], 0.95) < 1.7  # the points are 1.6 mm apart
    assert both.noise < 1.5 * face.noise


@pytest.mark.parametrize(("spacing", "noise"), [(0.2, 0.4), (0.5, 1.5), (1, 2.5)])
def test_dense_noise_is_no_shell(spacing, noise):
    region = cut_out(photograph(Person(0), spacing=spacing, noise=noise).scan())
    assert len(cleaned(region).points) > 0.97 * len(region.points)


def test_a_rebuild_keeps_what_is_no_face_and_lets_it_match_nobody(scan, tmp_path, caplog):
    gallery, other = fx.Gallery(tmp_path / "g.db"), photograph(Person(8)).scan()
    gallery.enroll_all([scan, other], ["ada", "bob"])
    with transaction(gallery.path, write=True) as connection:  # as 0.1.0 would have let it in
        store = Store(connection, gallery.path)
        row = store.rows()[1]
        shirt = print_with_a_nose(75).astype(np.float32)
        put_region(store, row.id, Region(shirt, None, np.eye(4), {}, None, row.digest))

    (refused,) = gallery.rebuild()
    assert refused.subject == "bob" and "no face" in refused.refused and "bob" in caplog.text
    assert [s.refused for s in gallery.scans()] == [None, refused.refused]
    with transaction(gallery.path) as connection:
        assert_allclose(stored_region(Store(connection, gallery.path), row).points, shirt)
    assert gallery.identify(scan).subject == "ada" and not gallery.verify("bob", other)
    assert "Enrol them again" in gallery.verify("bob", other).reason
    gallery.remove("ada")
    assert not gallery.identify(other)
    assert gallery.enroll("bob", photograph(Person(8), seed=1).scan()).added
    assert gallery.identify(other).subject == "bob"


def test_a_cover_that_stands_well_off_the_face_is_refused_too(tmp_path):
    shot = photograph(Person(3))
    scan = shot.scan()
    x, y, z = (scan.points - shot.landmarks["nose_tip"]).T
    under = (abs(x) < 60) & (abs(y + 32) < 20)
    scan.points[under, 2] -= z[under] + 60
    with pytest.raises(fx.RefusedError, match="covered"):
        fx.Gallery(tmp_path / "g.db").enroll("ada", scan)
