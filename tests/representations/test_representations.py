from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from face3dx import representations as of


@pytest.fixture
def ball(face):
    """A face in the shape of a ball of radius 120, which gets brighter towards the top."""
    x, y = face.average.points[:, :2].T
    points = np.c_[x, y, np.sqrt(120**2 - x**2 - y**2)].astype(np.float32)
    colors = np.outer(120 + y + y**3 / 20000, [1, 1, 1])
    return replace(face, points=points, colors=colors, computed={})


def test_surface_representations_of_a_ball(ball):
    assert_allclose(of.normals(ball), ball.points / 120, atol=5e-3)
    assert np.median(of.mean_curvature(ball)) == pytest.approx(1 / 120, rel=0.02)
    assert np.median(of.gaussian_curvature(ball)) == pytest.approx(1 / 120**2, rel=0.04)
    assert np.median(of.shape_index(ball)) < 0.02
    directions = of.principal_directions(ball).reshape(2, -1, 3)
    assert_allclose((directions * ball.points / 120).sum(axis=2), 0, atol=0.01)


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


def test_profiles_follow_the_nose(ball):
    depths = of.profiles(ball)
    assert len(depths) == 1557 and depths.max() == pytest.approx(120, abs=0.05)
    shifted = replace(ball, points=ball.points + np.float32([2, -2, 0]), computed={})
    assert np.median(np.abs(of.profiles(shifted) - depths)) < 0.02


def test_each_is_computed_once_and_texture_needs_colour(face):
    assert of.depth_image(face) is of.depth_image(face)
    assert of.texture_image(replace(face, colors=None, computed={})) is None
