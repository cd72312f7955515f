import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import face3dx as fx
from face3dx.geometry import apply_pose, procrustes

pytestmark = pytest.mark.usefixtures("each_instruction_set")
both_methods = pytest.mark.parametrize("method", ["point", "plane"])


def hills(count, seed=0):
    x, y = np.random.default_rng(seed).uniform(-50, 50, (2, count))
    return np.c_[x, y, 8 * np.sin(x / 9) * np.cos(y / 13 + x / 30)]


def pose(degrees, shift):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix(), shift
    return matrix


@both_methods
@pytest.mark.parametrize(("scale", "origin"), [(1, 0), (1e-3, 0), (1, 1e6)])
def test_a_known_motion_is_undone(method, scale, origin):
    target = hills(2003)
    source = apply_pose(pose((2, -3, 2), (1, -1, 2)), target[:1501])
    source, target = source * scale + origin, target * scale + origin
    result = fx.icp(source, target, method=method, max_iterations=100)
    assert result.converged and result.inlier_fraction == 1 and result.rmse < 1e-3 * scale
    assert_allclose(apply_pose(result.transform, source), target[:1501], atol=1e-3 * scale, rtol=0)


@pytest.mark.parametrize("iterations", [0, 1, 5])
def test_each_iteration_is_the_textbooks(iterations):
    target, source = hills(1777), apply_pose(pose((5, 4, -6), (3, 2, 4)), hills(333, seed=1))
    tree, moved = cKDTree(target), source
    for _ in range(iterations):
        pairs = target[tree.query(moved)[1]]
        turn = Rotation.align_vectors(pairs - pairs.mean(0), moved - moved.mean(0))[0]
        moved = turn.apply(moved - moved.mean(0)) + pairs.mean(0)
    result = fx.icp(source, target, max_iterations=iterations)
    assert (result.iterations, result.converged) == (iterations, False)
    assert_allclose(apply_pose(result.transform, source), moved, atol=1e-3)
    assert result.rmse == pytest.approx(np.sqrt(np.mean(tree.query(moved)[0] ** 2)), rel=1e-4)


@both_methods
def test_outliers_count_unless_rejected(method):
    target = hills(2000)
    source = np.vstack([target[:900], target[:100] + np.array([0, 0, 60])])

    def drift(**options):
        result = fx.icp(source, target, pose((1, 0, 0), (0, 0, 1)), method, 100, **options)
        return np.abs(result.transform - np.eye(4)).max(), result.inlier_fraction

    assert drift()[0] > 1 and drift()[1] == 1
    assert drift(max_distance=5) == pytest.approx((0, 0.9), abs=1e-3)
    assert drift(robust_scale=2)[0] < 0.01


@both_methods
def test_no_pair_in_range_is_not_convergence(method):
    result = fx.icp(hills(99) + 500, hills(99), method=method, max_distance=1)
    assert (result.converged, result.rmse, result.inlier_fraction) == (False, np.inf, 0)
    assert_allclose(result.transform, np.eye(4), atol=1e-9)


def test_point_to_plane_converges_on_differently_sampled_noisy_surfaces():
    target = hills(5000) + np.random.default_rng(2).normal(0, 0.2, (5000, 3))
    result = fx.icp(hills(3000, 1) * (0.8, 0.8, 1) + 1, target, None, "plane", 100)
    assert result.converged and result.iterations < 100


@both_methods
def test_a_rejected_stray_point_costs_no_precision(method):
    source = np.vstack([hills(2000) + 0.5, [1e12, 0, 0]])
    result = fx.icp(source, hills(2000), None, method, 100, max_distance=5)
    assert result.converged and result.rmse < 1e-3


def test_a_plane_is_not_slid_along():
    flat = hills(900) * (1, 1, 0)
    result = fx.icp(flat + np.array([0.3, 0.2, 2]), flat, method="plane")
    assert_allclose(result.transform, pose((0, 0, 0), (0, 0, -2)), atol=1e-3)


@both_methods
@pytest.mark.parametrize(
    "points", [np.ones((1, 3)), np.ones((50, 3)), hills(50)[:, :1] * (1, 2, 3)]
)
def test_degenerate_clouds_give_a_rotation(method, points):
    rotation = fx.icp(points + 0.01, points, method=method).transform[:3, :3]
    assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-9)
    assert np.linalg.det(rotation) > 0


def test_procrustes_recovers_a_similarity_and_never_reflects():
    points, truth = hills(7), pose((40, 80, -120), (5, 6, 7)) @ np.diag([2, 2, 2, 1])
    assert_allclose(procrustes(points, apply_pose(truth, points), rescale=True), truth, atol=1e-9)
    assert np.linalg.det(procrustes(points, points * (-1, 1, 1))) == pytest.approx(1)
    with pytest.raises(fx.InputError, match="one line"):
        procrustes(points[:, :1] * (1, 2, 3), points)
