"""Rigid and similarity transforms, as 4×4 matrices."""

import numpy as np

from face3dx import _core
from face3dx.arrays import Array
from face3dx.errors import InputError

CORE_ORDER = np.array([0, 1, 2, 4, 5, 6, 8, 9, 10, 3, 7, 11])


def apply_pose(pose: Array, points: Array) -> Array:
    """To points of any shape (..., 3). NumPy is slow on so short a last axis."""
    points = np.asarray(points)
    return _core.apply_pose(to_core(pose), points.reshape(-1, 3)).reshape(points.shape)


def in_unit_ball(pose: Array, points: Array) -> Array:
    """A mask of the (n, 3) points that an affine `pose` takes there."""
    return _core.in_unit_ball(to_core(pose), points)


def procrustes(source: Array, target: Array, rescale: bool = False) -> Array:
    """The least-squares transform from `source` to the corresponding `target` points.

    It is a rotation and a shift, with one scale if asked; never a reflection.
    """
    source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
    source, target = source - source_centre, target - target_centre
    left, spread, right = np.linalg.svd(target.T @ source)
    if not spread[1] > 1e-6 * spread[0]:
        raise InputError("the points lie on one line, which leaves the rotation open")
    signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
    pose = np.eye(4)
    pose[:3, :3] = (left * signs) @ right * (spread @ signs / (source**2).sum() if rescale else 1)
    pose[:3, 3] = target_centre - pose[:3, :3] @ source_centre
    return pose


def to_core(poses: Array) -> Array:
    """The core's layout: the rotation by rows, then the shift."""
    return poses.reshape(-1, 16).take(CORE_ORDER, axis=1)


def from_core(rows: Array) -> Array:
    poses = np.zeros((len(rows), 16))
    poses[:, CORE_ORDER], poses[:, 15] = rows[:, :12], 1
    return poses.reshape(-1, 4, 4)
