"""Representations with a value or a vector for each point of the average face."""

import numpy as np

from face3dx.arrays import Array, dots, unit_vectors
from face3dx.geometry import KDTree, Patches, fit_patches, voxel_means
from face3dx.registration import Face, once_per_face


def point_cloud(face: Face) -> Array:
    """The point of the face that corresponds to each point of the average face.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (n, 3) array
        In millimetres.
    """
    return face.points


@once_per_face
def normals(face: Face) -> Array:
    """The surface normal at each point.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (n, 3) array
        Unit vectors.
    """
    fitted = _patches(face, face.average.settings.normal_reach).normals
    return unit_vectors(_spread(face, fitted))


def shape_index(face: Face) -> Array:
    """The kind of bend at each point, whatever its strength.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (n,) array
        0 on a cap, 0.5 on a saddle or a plane, and 1 in a cup.
    """
    return _spread(face, _curvature(face).shape_index)


def mean_curvature(face: Face) -> Array:
    """The mean of the two principal curvatures at each point.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (n,) array
        In 1 / mm.
    """
    return _spread(face, _curvature(face).mean)


def gaussian_curvature(face: Face) -> Array:
    """The product of the two principal curvatures at each point.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (n,) array
        In 1 / mm².
    """
    return _spread(face, _curvature(face).gaussian)


def principal_directions(face: Face) -> Array:
    """The directions in which the surface bends most and least at each point.

    A direction has no sign, but LDA needs one: it gets that of the average face's direction.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (2n, 3) array
        Those of k1, then those of k2.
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
