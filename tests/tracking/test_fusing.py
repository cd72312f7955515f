import numpy as np
import pytest
from scipy.spatial import cKDTree

import face3dx as fx
from face3dx.arrays import unit_vectors
from face3dx.demo import Head, room

PLACE = (0, 0, 900)


@pytest.fixture(scope="module")
def turning(cast):
    """From the front to 40° on either side."""
    yaws = 40 * np.sin(np.linspace(0, 2 * np.pi, 16, endpoint=False))
    return [room([Head(cast["ada"], PLACE, (yaw, 0, 0))], n) for n, yaw in enumerate(yaws)]


@pytest.fixture(scope="module")
def errors(cast):
    """The distances from Ada's exact surface of the points that are on her head."""
    sheet = Head(cast["ada"], PLACE).placed(cast["ada"].head()[0])
    normals = unit_vectors(np.cross(*np.gradient(sheet, axis=(0, 1)))).reshape(-1, 3)
    tree = cKDTree(sheet.reshape(-1, 3))

    def measure(points):
        distances, nearest = tree.query(points, distance_upper_bound=30)
        points, nearest = points[distances < 30], nearest[distances < 30]
        return np.abs(np.vecdot(points - tree.data[nearest], normals[nearest]))

    return measure


def test_frames_become_one_cleaner_and_wider_scan(turning, errors):
    scan = fx.fuse(iter(turning))
    assert errors(scan.points).mean() < errors(turning[0].points).mean() / 3
    fused, frontal = fx.register(scan), fx.register(turning[0])
    assert np.mean(fused.surface[:, 2] < -90) > 2 * np.mean(frontal.surface[:, 2] < -90)
    np.testing.assert_allclose(fused.colors.mean(axis=0), frontal.colors.mean(axis=0), rtol=0.1)


def test_the_unit_and_the_frame_are_the_first_frames(turning, errors):
    scan = fx.fuse([fx.Scan(frame.points / 1000) for frame in turning[:4]])
    assert scan.colors is None and scan.unit == pytest.approx(1000)
    assert np.median(errors(1000 * scan.points)) < 0.3


def test_another_person_and_empty_frames_are_left_out(turning, cast, caplog):
    others = [room([Head(cast["bob"], PLACE)], number) for number in range(2)]
    mixed = fx.fuse([room(), *turning[:2], *others, room(), turning[2]])
    assert "left out: 2" in caplog.text
    assert np.quantile(cKDTree(fx.fuse(turning[:3]).points).query(mixed.points)[0], 0.99) < 2


def test_a_recording_that_starts_with_somebody_else_is_not_enrolled(cast, turning, tmp_path):
    with pytest.raises(fx.RefusedError, match="somebody else"):
        fx.Gallery(tmp_path / "g.db").enroll(
            "ada", [room([Head(cast["bob"], PLACE)]), *turning[:3]]
        )


def test_enrolling_a_recording_says_which_side_is_missing(cast, turning, walk, tmp_path):
    gallery = fx.Gallery(tmp_path / "door.db")
    # She turns to the viewer's right, which is her left, and so shows her right side.
    assert Head(cast["ada"], PLACE, (40, 0, 0)).landmarks[:, 0].mean() > 0
    (warning,) = gallery.enroll("ada", turning[:5]).warnings
    assert warning.startswith("the left side") and warning.endswith("to the right.")
    assert gallery.enroll("ada", turning[::2]).warnings == []
    assert gallery.identify(walk[-1]).subject == "ada"


def test_a_mask_is_not_fused_away(turning, tmp_path):
    masked = []
    for frame in turning[:2]:
        depth = frame.depth.copy()
        depth[148:190, 165:240] = 875
        masked.append(fx.Scan.from_depth(depth, frame.intrinsics))
    with pytest.raises(fx.RefusedError, match="covered"):
        fx.Gallery(tmp_path / "door.db").enroll("ada", masked)


def test_bad_input(turning):
    for frames in ([], [room()]):
        with pytest.raises(fx.NoFaceError, match="no frame"):
            fx.fuse(frames)
    with pytest.raises(fx.InputError, match="list of scans"):
        fx.fuse(turning[0])
