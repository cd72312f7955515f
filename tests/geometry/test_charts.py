import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage
from scipy.spatial.transform import Rotation

from face3dx.arrays import unit_vectors
from face3dx.geometry import Chart

pytestmark = pytest.mark.usefixtures("each_instruction_set")

CHART = Chart((1, 2, -50), 50, step=1.5, rows=61, columns=71)
MIDDLE = (slice(15, -15),) * 2


def surface(radii):
    points = CHART.centre + CHART.rays * radii[..., None]
    normals = unit_vectors(np.cross(*np.gradient(points, axis=(0, 1))))
    return np.dstack([points, np.ones(radii.shape), normals, 1 + 0 * radii]).astype(np.float32)


def test_projection_undoes_the_rays():
    places, radii = CHART.project(CHART.centre + 7 * CHART.rays)
    assert_allclose(places, CHART.places, atol=1e-9)
    assert_allclose(radii, 7)
    assert_allclose(CHART.cells_at(places.reshape(-1, 2)), np.arange(61 * 71))


def test_the_gap_between_two_spheres_and_a_hole():
    inner, outer = (surface(np.full((61, 71), radius)) for radius in (50.0, 52.0))
    outer[:, 36:] = 0
    cells = inner[MIDDLE].reshape(-1, 8)
    residuals, normals, weights = CHART.icp([(cells.T, outer)], [])[0]
    left = cells[:, 0] < 1.1
    assert_allclose(weights, 1.0 * left, atol=1e-6)
    assert_allclose(residuals, 2.0 * left, atol=0.01)
    assert normals.max() < 1e-5


def test_a_rigid_motion_is_undone():
    x, y = np.moveaxis(CHART.places, 2, 0)
    target = surface(50 + 3 * np.sin(x / 9) * np.cos(y / 7))
    cells = target[MIDDLE].reshape(-1, 8).copy()
    turn = Rotation.from_euler("xyz", (2, -1, 3), degrees=True)
    cells[:, :3], cells[:, 4:7] = turn.apply(cells[:, :3]) + 1, turn.apply(cells[:, 4:7])
    assert np.abs(CHART.icp([(cells.T, target)], [])[0, 0]).max() > 1
    assert np.abs(CHART.icp([(cells.T, target)], [5] * 8)[0, 0]).max() < 0.01


def test_points_that_have_no_direction_or_no_value_are_left_out():
    cells = np.ones((3, 8), np.float32)
    cells[:, :3] = [CHART.centre, (1, 2, -99), (np.nan, 0, 0)]
    assert not CHART.icp([(cells.T, surface(np.full((61, 71), 50.0)))], [1]).any()


def test_partners_equal_scipys_interpolation():
    rng = np.random.default_rng(0)
    target = surface(50 + rng.random((61, 71)))
    target[..., 3] = rng.random((61, 71))
    target[rng.random((61, 71)) < 0.3] = 0
    cells = surface(50 + rng.random((61, 71)))[MIDDLE].reshape(-1, 8)
    cells[:, :2] += rng.normal(size=(len(cells), 2))
    cells[::5] = 0
    column, row = CHART.pixels_at(CHART.project(cells[:, :3])[0])
    sums = np.transpose(
        [ndimage.map_coordinates(p, (row, column), order=1) for p in np.moveaxis(target, 2, 0)]
    )
    partners = sums / np.maximum(sums[:, 7:], 0.5)
    normals = unit_vectors(partners[:, 4:7])
    expected = [
        np.vecdot(partners[:, :3] - cells[:, :3], normals),
        ((normals - cells[:, 4:7]) ** 2).sum(axis=1),
        partners[:, 3],
    ]
    found = CHART.icp([(cells.T, target), (cells.T, 0 * target)], [])
    assert_allclose(found[0], expected * cells[:, 3] * (sums[:, 7] >= 0.5), atol=2e-4)
    assert not found[1].any()
