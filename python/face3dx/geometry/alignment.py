"""Rigid alignment by iterative closest points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from face3dx import _core
from face3dx.arrays import (
    Array,
    as_choice,
    as_count,
    as_length,
    as_numbers,
    unit_vectors,
)
from face3dx.errors import InputError
from face3dx.geometry.kdtree import KDTree
from face3dx.geometry.points import LARGEST_COORDINATE, as_points
from face3dx.geometry.poses import from_core, to_core
from face3dx.geometry.surface import unsigned_normals
from face3dx.threads import thread_count


@dataclass(frozen=True, eq=False)
class IcpResult:
    """Where `icp` ended.

    Attributes
    ----------
    transform : (4, 4) array
        From the source to the target.
    rmse : float
        Between paired points at `transform`; infinity if there are none.
    inlier_fraction : float
        The share of source points with a partner within `max_distance`.
    iterations : int
    converged : bool
        The pose stopped moving, which it also does in a wrong local minimum.
    """

    transform: Array
    rmse: float
    inlier_fraction: float
    iterations: int
    converged: bool


def icp(
    source: ArrayLike,
    target: ArrayLike | KDTree,
    initial: ArrayLike | None = None,
    method: str = "point",
    max_iterations: int = 30,
    tolerance: float = 1e-6,
    max_distance: float | None = None,
    n_jobs: int | None = -1,
    *,
    target_normals: ArrayLike | None = None,
    robust_scale: float | None = None,
) -> IcpResult:
    """Move one cloud of points onto another. No pair is rejected unless that is asked for.

    Parameters
    ----------
    source : (n, 3) array
        The points to move.
    target : (m, 3) array or KDTree
        The points to move them onto. A tree can be used again.
    initial : (4, 4) array, optional
        The pose to start from.
    method : "point" or "plane"
        Point to point, or point to plane.
    max_iterations : int
        After so many it stops, converged or not.
    tolerance : float
        It has converged once a step moves the source by less than this times its radius.
    max_distance : float, optional
        Drops distant pairs.
    n_jobs : int
        Threads; -1 is every core.
    target_normals : (m, 3) array, optional
        "plane" estimates them if they are not given.
    robust_scale : float, optional
        Fades pairs out, with a quarter of the weight at this residual.

    Returns
    -------
    IcpResult
    """
    source = as_points(source, "source")
    tree = target if isinstance(target, KDTree) else KDTree(as_points(target, "target"))
    if as_choice(method, "method", ("point", "plane")) == "point":
        normals = np.empty((0, 3))
    elif target_normals is None:
        normals = unsigned_normals(tree, n_jobs)
    else:
        normals = unit_vectors(as_points(target_normals, "target_normals"))
        if len(normals) != len(tree):
            raise InputError(f"there are {len(normals)} target_normals for {len(tree)} points")
    pose, *figures = _core.icp(
        source,
        tree.core,
        normals,
        to_core(np.eye(4) if initial is None else _as_rigid(initial)),
        as_count(max_iterations, "max_iterations", least=0),
        as_length(tolerance, "tolerance", allow_zero=True),
        np.inf if max_distance is None else as_length(max_distance, "max_distance"),
        np.inf if robust_scale is None else max(1e-15, as_length(robust_scale, "robust_scale")),
        thread_count(n_jobs),
    )
    return IcpResult(from_core(pose)[0], figures[0], figures[1], int(figures[2]), bool(figures[3]))


def _as_rigid(initial: ArrayLike) -> Array:
    pose = as_numbers(initial, "initial")
    if pose.shape != (4, 4) or not np.abs(pose).max() <= LARGEST_COORDINATE:
        raise InputError("initial must be a finite 4×4 matrix")
    rotation = pose[:3, :3]
    misfit = max(np.abs(rotation @ rotation.T - np.eye(3)).max(), *np.abs(pose[3] - (0, 0, 0, 1)))
    if misfit > 1e-2 or np.linalg.det(rotation) < 0:
        raise InputError("initial must be a rotation and a shift, with the last row 0 0 0 1")
    if misfit > 1e-12:  # typed to a few decimals
        left, _, right = np.linalg.svd(rotation)
        pose = pose.copy()
        pose[:3, :3] = left @ right
    return pose
