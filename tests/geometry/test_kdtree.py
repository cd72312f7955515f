import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

import face3dx as fx

pytestmark = pytest.mark.usefixtures("each_instruction_set")

CLOUDS = {
    "cube": lambda rng, n: rng.random((n, 3)),
    "lattice with ties": lambda rng, n: rng.integers(0, 6, (n, 3)) / 2,
    "repeated": lambda rng, n: rng.random((n // 4 + 1, 3))[rng.integers(0, n // 4 + 1, n)],
    "often repeated": lambda rng, n: rng.random((5, 3))[rng.integers(0, 5, n)],
    "line": lambda rng, n: rng.random((n, 1)) * (1, 2, 3),
    "one point": lambda rng, n: np.full((n, 3), 0.3),
    "far from the origin": lambda rng, n: rng.random((n, 3)) + 1e9,
    "two distant clusters": lambda rng, n: rng.random((n, 3)) + 1e10 * rng.integers(0, 2, (n, 1)),
    "all scales": lambda rng, n: rng.normal(size=(n, 3)) * 10.0 ** rng.uniform(-30, 12, (n, 1)),
}


@pytest.mark.parametrize("cloud", CLOUDS.values(), ids=CLOUDS)
@given(n=st.integers(1, 700), m=st.integers(1, 70), k=st.sampled_from([1, 2, 7, 20, 96, 130]))
def test_distances_equal_brute_force(cloud, n, m, k):
    rng = np.random.default_rng([n, m])
    points, queries, k = cloud(rng, n), cloud(rng, m), min(k, n)
    distances, indices = (a.reshape(m, k) for a in fx.KDTree(points).query(queries, k))
    everything = cdist(queries, points)
    assert_allclose(distances, np.sort(everything)[:, :k], rtol=1e-14)
    assert_allclose(np.take_along_axis(everything, indices, 1), distances, rtol=1e-14)
    assert all(len(set(row)) == k for row in indices)


@pytest.mark.parametrize("k", [1, 2, 6, 20, 50, 130])
@pytest.mark.parametrize(("side", "count"), [(2, 900), (6, 900), (14, 3000), (40, 3000)])
def test_ties_go_to_the_lowest_index(side, count, k):
    rng = np.random.default_rng(0)
    points = rng.integers(0, side, (count, 3))
    queries = np.vstack([points[:200], rng.integers(-side, 3 * side, (200, 3)) / 2])
    expected = np.argsort(cdist(queries, points, "sqeuclidean"), kind="stable")[:, :k]
    assert_array_equal(fx.KDTree(points).query(queries, k)[1].reshape(-1, k), expected)


@pytest.mark.parametrize("cloud", CLOUDS.values(), ids=CLOUDS)
def test_a_large_tree_is_exact_and_the_same_on_any_number_of_threads(cloud):
    rng = np.random.default_rng(0)
    points, queries = cloud(rng, 70_000), cloud(rng, 40)
    one, three = (fx.KDTree(points, n_jobs).query(queries, 5) for n_jobs in (1, 3))
    assert_array_equal(one, three)
    assert_allclose(three[0], np.sort(cdist(queries, points))[:, :5], rtol=1e-14)


def test_differences_below_single_precision_decide():
    rng = np.random.default_rng(0)
    points = np.repeat(100 * rng.random((500, 3)), 2, axis=0) + rng.normal(0, 1e-9, (1000, 3))
    queries = 100 * rng.random((3001, 3))
    assert_array_equal(fx.KDTree(points).query(queries)[1], cKDTree(points).query(queries)[1])


@pytest.mark.parametrize("shape", [(3,), (0, 3), (5, 3), (2, 4, 3)])
@pytest.mark.parametrize("k", [1, 3, 9])
def test_shapes_and_missing_neighbours_are_scipys(shape, k):
    rng = np.random.default_rng(0)
    points, queries = rng.random((6, 3)), rng.random(shape)
    ours, theirs = fx.KDTree(points).query(queries, k), cKDTree(points).query(queries, k)
    assert np.shape(ours[0]) == np.shape(theirs[0])
    assert_allclose(ours[0], theirs[0])
    assert_array_equal(ours[1], theirs[1])


def test_the_tree_keeps_its_own_points_and_can_be_sent_to_a_worker():
    points = np.eye(3)
    tree = fx.KDTree(points)
    points[:] = 9
    assert pickle.loads(pickle.dumps(tree)).query([0, 1, 0]) == tree.query([0, 1, 0]) == (0, 1)


@pytest.mark.parametrize("height", [0, 0.3, 3, 30, 3000])
@pytest.mark.parametrize("k", [1, 20])
def test_at_any_height_above_a_large_slanted_sheet(height, k):
    rng = np.random.default_rng(0)
    points = rng.uniform(-50, 50, (20_000, 2)) @ [[1, 0, 0.7], [0, 1, 0.2]]
    queries = points[:3001] + rng.normal((0, 0, height), 0.1, (3001, 3))
    distances, indices = fx.KDTree(points).query(queries, k)
    expected = cKDTree(points).query(queries, k)
    assert_allclose(distances, expected[0], 1e-12)
    assert_array_equal(indices, expected[1])
