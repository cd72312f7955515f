import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.interpolate import PchipInterpolator
from scipy.spatial.distance import cdist

import face3dx as fx
from face3dx.geometry import dilated, eroded, rasterize, voxel_means, voxel_means_with
from face3dx.geometry.splines import pchip

pytestmark = pytest.mark.usefixtures("each_instruction_set")


@pytest.mark.parametrize(("metric", "scipy"), [("manhattan", "cityblock"), ("euclidean",) * 2])
@given(shape=st.lists(st.integers(1, 37), min_size=1, max_size=3), sites=st.integers(1, 40))
def test_transform_equals_brute_force(metric, scipy, shape, sites):
    occupied = np.zeros(shape, bool)
    occupied.flat[np.random.default_rng(shape).integers(0, occupied.size, sites)] = True
    expected = cdist(np.argwhere(np.ones(shape)), np.argwhere(occupied), scipy).min(axis=1)
    assert_allclose(fx.distance_transform(occupied, metric).ravel(), expected, rtol=1e-6)


@pytest.mark.parametrize(
    "shape", [(71, 83, 67), (3, 5, 7, 9), (1501, 333), (2, 70_001), (70_001, 2)]
)
def test_larger_grids_equal_scipys(shape):
    occupied = np.random.default_rng(0).random(shape) < 0.002
    assert_array_equal(fx.distance_transform(occupied.T), fx.distance_transform(occupied).T)
    assert_array_equal(
        fx.distance_transform(occupied), ndimage.distance_transform_cdt(~occupied, "taxicab")
    )
    assert_allclose(
        fx.distance_transform(occupied, "euclidean"),
        ndimage.distance_transform_edt(~occupied),
        1e-6,
    )


def test_a_grid_that_is_swept_in_several_rounds():
    occupied, sites = np.zeros((5, 3000, 3000), bool), np.array([(0, 9, 2900), (4, 2000, 70)])
    occupied[tuple(sites.T)] = True
    cells = np.random.default_rng(0).integers(0, occupied.shape, (500, 3))
    expected = cdist(cells, sites, "cityblock").min(axis=1)
    assert_array_equal(fx.distance_transform(occupied)[tuple(cells.T)], expected)


@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_empty_full_and_numeric_grids(metric):
    assert (fx.distance_transform(np.zeros((9, 5, 19)), metric) == np.inf).all()
    assert not fx.distance_transform(np.full((9, 5), 256), metric).any()
    assert fx.distance_transform(np.zeros((0, 4), bool), metric).shape == (0, 4)


def test_voxel_means():
    points = [[0.2, 0.2, 0.2], [-0.5, 0, 0], [0.4, 0.6, 0.8]]
    assert_allclose(voxel_means(points, 1), [[0.3, 0.4, 0.5], [-0.5, 0, 0]])
    assert_allclose(voxel_means_with(points, np.eye(3), 1)[1], [[0.5, 0, 0.5], [0, 1, 0]])


@pytest.mark.parametrize("offset", [0, -3e5, 3e6, 1e12])
def test_voxel_means_equal_brute_force_at_any_distance(offset):
    points = np.random.default_rng(0).normal((0, offset, 0), size=(999, 3))
    _, firsts, cells = np.unique(points // 0.5, True, True, axis=0)
    expected = [points[cells == cell].mean(axis=0) for cell in np.argsort(firsts)]
    assert_allclose(voxel_means(points, 0.5), expected, rtol=1e-14, atol=1e-12)


def test_rasterize_interpolates_the_nearest_triangle():
    vertices = [(0, 0, 1), (2, 0, 1), (0, 2, 1), (-9, -9, 0), (2, -9, 0), (2, 99, 0)]
    image = rasterize(
        vertices, [(0, 1, 2), (3, 4, 5)], np.array([0, 2, 4, 7, 7, 7.0]), -np.ones((3, 4))
    )
    assert_allclose(image, [[0, 1, 2, -1], [2, 3, 7, -1], [4, 7, 7, -1]], atol=1e-6)


def test_filters_equal_scipys():
    image = np.random.default_rng(0).normal(size=(7, 9))
    assert np.array_equal(dilated(image), ndimage.grey_dilation(image, (3, 3)))
    assert np.array_equal(eroded(image), ndimage.grey_erosion(image, (3, 3)))
    assert np.array_equal(dilated(image > 1), ndimage.binary_dilation(image > 1, np.ones((3, 3))))


def test_pchip_equals_scipys():
    rng = np.random.default_rng(0)
    knots, values = np.cumsum(rng.uniform(0.1, 2, 7)), rng.integers(-4, 5, (7, 200))
    at = np.linspace(knots[0], knots[-1], 50)
    assert pchip(knots, values, at) == pytest.approx(PchipInterpolator(knots, values)(at))
