import numpy as np
import pytest
from numpy.testing import assert_array_equal

from face3dx import InputError
from face3dx.geometry import as_points, in_unit_ball, selected, voxel_counts

POINTS = np.random.default_rng(0).normal(size=(1000, 3))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
@pytest.mark.parametrize("columns", [1, 3, 16])
@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_selected_rows_are_those_of_numpy(dtype, columns, share):
    random = np.random.default_rng(0)
    rows, mask = random.integers(0, 255, (77, columns)).astype(dtype), random.random(77) < share
    for table in (rows, np.asfortranarray(rows), rows[::-1]):
        assert_array_equal(selected(table, mask), table[mask], strict=True)
    assert selected(rows[:0], mask[:0]).shape == (0, columns)


@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf, -np.inf, 1.0001e15, -2e15])
@pytest.mark.parametrize("place", [0, 1501, 2999])
def test_a_bad_coordinate_is_found_anywhere(bad, place):
    points = POINTS.copy()
    points.flat[place] = -1e15
    assert as_points(points, "points") is points
    points.flat[place] = bad
    with pytest.raises(InputError, match="NaN, infinity"):
        as_points(points, "points")


@pytest.mark.parametrize("shift", [0, 2.0**30])
def test_voxel_counts(shift):
    cells = np.floor(2 * (points := POINTS + shift))
    assert_array_equal(voxel_counts(points, 0.5), (cells[:, None] == cells).all(axis=2).sum(axis=1))


def test_in_unit_ball():
    pose = np.diag([1, 0.5, 2, 1])
    pose[:3, 3] = 0.3
    moved = POINTS * (1, 0.5, 2) + 0.3
    assert_array_equal(in_unit_ball(pose, POINTS), np.linalg.norm(moved, axis=1) < 1)
