from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from face3dx import representations as of


@pytest.fixture
def ball(face, reshaped):
    """A face in the shape of a ball of radius 120, which gets brighter towards the top."""
    x, y = face.average.points[:, :2].T
    points = np.c_[x, y, np.sqrt(120**2 - x**2 - y**2)].astype(np.float32)
    colors = np.outer(120 + y + y**3 / 20000, [1, 1, 1])
    return reshaped(points=points, colors=colors)


def test_surface_representations_of_a_ball(ball):
    assert_allclose(of.normals(ball), ball.points / 120, atol=5e-3)
    assert np.median(of.mean_curvature(ball)) == pytest.approx(1 / 120, rel=0.02)
    assert np.median(of.gaussian_curvature(ball)) == pytest.approx(1 / 120**2, rel=0.04)
    assert np.median(of.shape_index(ball)) < 0.02
    directions = of.principal_directions(ball).reshape(2, -1, 3)
    assert_allclose((directions * ball.points / 120).sum(axis=2), 0, atol=0.015)


def test_images_are_upright(ball):
    grid, middle = ball.average.grid, np.s_[15:-15, 15:-15]
    assert_allclose(of.depth_image(ball)[middle], grid.as_image(ball.points[:, 2])[middle], 1e-5)
    # Equalised, a pixel's level is the share of the face that is darker.
    darker = (grid.y[..., None] > grid.y[grid.inside]).mean(axis=2)
    assert_allclose(of.texture_image(ball)[middle], darker[middle], atol=0.02)


def test_voxels_hold_the_manhattan_distance_to_the_face(face):
    occupied = np.floor((face.points - face.points.mean(axis=0, dtype=float)) / 3 + 32)
    cells = np.random.default_rng(0).integers(0, 64, (200, 3))
    assert_allclose(
        of.voxels(face)[tuple(cells.T)], cdist(cells, occupied, "cityblock").min(axis=1)
    )


def test_profiles_follow_the_nose(ball, reshaped):
    depths = of.profiles(ball)
    assert len(depths) == 1557 and depths.max() == pytest.approx(120, abs=0.05)
    shifted = reshaped(points=ball.points + np.float32([2, -2, 0]))
    assert np.median(np.abs(of.profiles(shifted) - depths)) < 0.02


def test_each_is_computed_once_and_texture_needs_colour(face):
    assert of.depth_image(face) is of.depth_image(face)
    assert of.texture_image(replace(face, surface_colors=None)) is None


def test_the_window_is_open_in_the_middle_and_shut_at_the_outline(face, reshaped):
    raised = of.windowed_depth(reshaped(points=face.average.points + np.array([0, 0, 5])))
    assert_allclose(raised[30:-30, 25:-25], 5, atol=1e-3)
    assert not raised[[0, -1]].any() and not raised[:, [0, -1]].any()


def test_relief_hardly_changes_when_one_side_is_hidden(face):
    half = replace(face, surface=face.surface[face.surface[:, 0] > -12], surface_colors=None)
    change = np.abs(of.relief(half) - of.relief(face))[10:-10, 15:-15]
    assert np.median(change) < 0.2 * np.abs(of.relief(face))[10:-10, 15:-15].mean()
