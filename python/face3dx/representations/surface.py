"""Representations with a value or a vector for each point of the average face."""

import numpy as np

from face3dx.arrays import Array, dots, unit_vectors
from face3dx.geometry import KDTree, Patches, fit_patches, voxel_means
from face3dx.registration import Face, once_per_face


def point_cloud(face: Face) -> Array:
    return face.points


@once_per_face
def normals(face: Face) -> Array:
    fitted = _patches(face, face.average.settings.normal_reach).normals
    return unit_vectors(_spread(face, fitted))


def shape_index(face: Face) -> Array:
    return _spread(face, _curvature(face).shape_index)


def mean_curvature(face: Face) -> Array:
    return _spread(face, _curvature(face).mean)


def gaussian_curvature(face: Face) -> Array:
    return _spread(face, _curvature(face).gaussian)


def principal_directions(face: Face) -> Array:
    """(2n, 3): those of k1, then those of k2.

    A direction has no sign, but LDA needs one: it gets that of the average face's direction.
    """
    patches, nearest = _curvature(face), face.average.grid.lattice.nearest
    pair = np.array([patches.direction1, patches.direction2], np.float32)
    directions = pair.take(nearest, axis=1).reshape(-1, 3)
    return directions * np.copysign(1, dots(directions, face.average.directions))[:, None]


@once_per_face
def _curvature(face: Face) -> Patches:
    return _patches(face, face.average.settings.curvature_reach)


def _patches(face: Face, reach: float) -> Patches:
    """At the lattice's cells. Neither they nor the samples need be much closer than the reach."""
    cells = face.average.grid.lattice.points
    samples = KDTree(voxel_means(face.points, reach / 4))
    centres, sides = (values.take(cells, axis=0) for values in (face.points, face.average.normals))
    return fit_patches(samples, centres, reach, sides, n_jobs=1)


def _spread(face: Face, values: Array) -> Array:
    return face.average.grid.lattice.spread(values.astype(np.float32))
