"""Representations with a value or a vector for each point of the average face."""

import numpy as np

from face3dx.arrays import Array, dots
from face3dx.geometry import KDTree, Patches, fit_patches, voxel_means
from face3dx.registration import Face, once_per_face


def point_cloud(face: Face) -> Array:
    return face.points


@once_per_face
def normals(face: Face) -> Array:
    return _patches(face, face.average.settings.normal_reach).normals.astype(np.float32)


def shape_index(face: Face) -> Array:
    return _curvature(face).shape_index


def mean_curvature(face: Face) -> Array:
    return _curvature(face).mean


def gaussian_curvature(face: Face) -> Array:
    return _curvature(face).gaussian


def principal_directions(face: Face) -> Array:
    """(2n, 3): those of k1, then those of k2.

    A direction has no sign, but LDA needs one: it gets that of the average face's direction.
    """
    directions = np.concatenate([_curvature(face).direction1, _curvature(face).direction2])
    return directions * np.copysign(1, dots(directions, face.average.directions))[:, None]


@once_per_face
def _curvature(face: Face) -> Patches:
    return _patches(face, face.average.settings.curvature_reach)


def _patches(face: Face, reach: float) -> Patches:
    # A patch gains nothing from points much closer together than its reach.
    samples = KDTree(voxel_means(face.points, reach / 4))
    return fit_patches(samples, face.points, reach, face.average.normals, n_jobs=1)
