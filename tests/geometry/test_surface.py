import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

import face3dx as fx
from face3dx.arrays import dots, unit_vectors
from face3dx.geometry import fit_patches

pytestmark = pytest.mark.usefixtures("each_instruction_set")
with_and_without_triangles = pytest.mark.parametrize("meshed", [True, False])


def of(mesh, meshed, **options):
    return fx.curvature(mesh.vertices, mesh.faces if meshed else None, **options)


@with_and_without_triangles
@pytest.mark.parametrize("radius", [None, 6.0, 0.01])
def test_sphere(meshed, radius):
    sphere = trimesh.creation.icosphere(4, 30)
    result = of(sphere.copy().apply_translation([1e6, 0, 0]), meshed, radius=radius)
    assert_allclose([result.k1, result.k2, result.mean], 1 / 30, rtol=0.03)
    assert_allclose(result.gaussian, 1 / 900, rtol=0.06)
    assert_allclose(result.normals, sphere.vertices / 30, atol=2e-3)
    assert result.shape_index.max() < 0.01


def test_winding_sets_the_side():
    sphere = trimesh.creation.icosphere(3)
    result = fx.curvature(sphere.vertices, sphere.faces[:, ::-1])
    assert (result.k1 < 0).all() and result.shape_index.min() > 0.99


@with_and_without_triangles
def test_torus_has_its_curvatures_along_their_directions(meshed):
    torus = trimesh.creation.torus(30, 10, 251, 83)
    result = of(torus, meshed)
    outwards = unit_vectors(torus.vertices * (1, 1, 0))
    normals = (torus.vertices - 30 * outwards) / 10
    cosine = dots(normals, outwards)
    assert_allclose(result.normals, normals, atol=0.01)
    assert_allclose(result.k1, 0.1, atol=0.003)
    assert_allclose(result.k2, cosine / (30 + 10 * cosine), atol=0.002)
    assert np.abs(dots(result.direction2, np.cross(outwards, (0, 0, 1)))).min() > 0.999
    assert_allclose(np.cross(result.direction1, result.direction2), result.normals, atol=1e-5)


def test_open_cylinder_up_to_its_border():
    angle, z = np.random.default_rng(0).uniform((0, 0), (2, 30), (6001, 2)).T
    result = fx.curvature(np.c_[20 * np.cos(angle), 20 * np.sin(angle), z], radius=3)
    assert_allclose(result.k1, 0.05, rtol=0.03)
    assert_allclose(result.k2, 0, atol=1e-3)
    assert_allclose(result.shape_index, 0.25, atol=0.02)


@pytest.mark.parametrize("tilt", [(0, 0), (0.3, -0.7)])
def test_plane(tilt):
    xy = np.random.default_rng(0).uniform(0, 40, (999, 2))
    result = fx.curvature(np.c_[xy, xy @ tilt])
    assert_allclose([result.k1, result.k2], 0, atol=1e-4)
    assert_allclose(result.normals - unit_vectors(np.r_[-np.array(tilt), 1]), 0, atol=1e-4)
    assert (result.shape_index == 0.5).all()


def test_the_two_sides_of_a_thin_shell_stay_apart():
    outer, inner = trimesh.creation.icosphere(4, 30), trimesh.creation.icosphere(4, 29)
    inner.invert()
    result = of(outer + inner, meshed=True, radius=6)
    assert_allclose(result.mean, np.repeat([1 / 30, -1 / 29], len(outer.vertices)), rtol=0.03)


@with_and_without_triangles
def test_split_and_isolated_vertices(meshed):
    corners = trimesh.creation.icosphere(4, 30).triangles.reshape(-1, 3)
    triangles = np.arange(len(corners)).reshape(-1, 3) if meshed else None
    result = fx.curvature(np.vstack([corners, [900, 0, 0]]), triangles)
    assert_allclose(result.mean[:-1], 1 / 30, rtol=0.03)
    assert all(np.isfinite(values).all() for values in vars(result).values())


@pytest.mark.parametrize(
    "points", [np.ones((1, 3)), np.ones((99, 3)), np.outer(range(99), (1, 2, 3))]
)
def test_no_surface_is_flat(points):
    result = fx.curvature(points)
    assert_allclose([result.k1, result.k2], 0, atol=1e-4)
    assert_allclose(np.linalg.norm(result.normals, axis=1), 1, rtol=1e-5)


def test_patches_project_onto_the_surface_and_measure_its_noise():
    rng = np.random.default_rng(0)
    tree = fx.KDTree(np.c_[rng.uniform(-20, 20, (40_000, 2)), rng.normal(0, 0.2, 40_000)])
    patches = fit_patches(tree, [[1, 2, 1.5]], 8, sides=[[0, 0, -1]])
    assert_allclose(patches.points, [[1, 2, 0]], atol=0.03)
    assert_allclose(patches.normals, [[0, 0, -1]], atol=0.01)
    assert patches.roughness == pytest.approx(0.2, rel=0.05)
    assert patches.neighbours == (np.linalg.norm(tree.points - (1, 2, 1.5), axis=1) < 8).sum()


@pytest.mark.parametrize("radius", [0.15, 0.6, 3])
def test_patches_equal_weighted_least_squares(radius):
    """The larger ones overflow the kernel's lists."""
    x, y, noise = np.random.default_rng(0).uniform(-1, 1, (3, 6000))
    points = np.c_[x, y, 0.1 * np.sin(3 * x + y) + 0.01 * noise]
    centres = points[:21] + 0.01
    patches = fit_patches(fx.KDTree(points), centres, radius)
    for i, centre in enumerate(centres):
        near = points[np.linalg.norm(points - centre, axis=1) < radius] - centre
        weights = 1 - (near**2).sum(axis=1) / radius**2
        axes = np.linalg.eigh(np.cov(near.T, aweights=weights))[1]
        h, u, v = (near @ axes).T
        terms = np.c_[1 + 0 * u, u, v, u * u, u * v, v * v]
        root = np.sqrt(weights)
        fit, (squares,), *_ = np.linalg.lstsq(terms * root[:, None], h * root)
        assert patches.neighbours[i] == len(near)
        assert_allclose(patches.points[i], centre + fit[0] * axes[:, 0], atol=1e-4)
        assert_allclose(patches.roughness[i], np.sqrt(squares / weights.sum()), rtol=1e-2)
