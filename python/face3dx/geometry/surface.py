"""Normals and curvatures, from quadric patches fitted to the points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from face3dx import _core
from face3dx.arrays import Array, as_length, as_triangles
from face3dx.geometry.kdtree import KDTree
from face3dx.geometry.points import as_points, selected
from face3dx.threads import thread_count


def _columns(which: int | slice) -> Any:
    return property(lambda patches: patches.table[:, which])


@dataclass(frozen=True, eq=False)
class Patches:
    """The surface around n centres. A ball with outward normals has k1 = k2 = 1 / radius.

    Attributes
    ----------
    points : (n, 3) array
        The centres, moved onto the fitted surface.
    normals : (n, 3) array
    direction1, direction2 : (n, 3) arrays
        The principal directions, with either sign.
    k1, k2 : (n,) arrays
        The principal curvatures; k1 is never below k2.
    roughness : (n,) array
        The root mean square distance of the neighbours from the patch.
    neighbours : (n,) array
        How many there were.
    table : (n, 16) array
        All of those, side by side.
    """

    table: Array

    points, normals, direction1, direction2 = (_columns(np.s_[i : i + 3]) for i in (0, 3, 6, 9))
    k1, k2, roughness, neighbours = map(_columns, range(12, 16))

    def where(self, keep: Array) -> Patches:
        return Patches(selected(self.table, keep))

    @property
    def mean(self) -> Array:
        """The mean curvature."""
        return (self.k1 + self.k2) / 2

    @property
    def gaussian(self) -> Array:
        """The Gaussian curvature."""
        return self.k1 * self.k2

    @property
    def shape_index(self) -> Array:
        """0 on a cap, 0.25 on a ridge, 0.5 on a saddle or a plane, 0.75 in a rut, 1 in a cup."""
        return 0.5 - np.arctan2(self.k1 + self.k2, self.k1 - self.k2) / np.pi


def curvature(
    points: ArrayLike,
    triangles: ArrayLike | None = None,
    radius: float | None = None,
    n_jobs: int | None = -1,
) -> Patches:
    """Find the normal, the principal curvatures and their directions at each point.

    Parameters
    ----------
    points : (n, 3) array
        Samples of a surface.
    triangles : (m, 3) int array, optional
        Normals follow their winding. Without them, normals agree with their neighbours' and point
        outwards.
    radius : float, optional
        Of the patch that is fitted. Without it, or where it holds too few points, the patch follows
        the local spacing.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    Patches
    """
    points = as_points(points, "points")
    return Patches(
        _core.curvature(
            points,
            as_triangles([] if triangles is None else triangles, len(points)),
            0.0 if radius is None else as_length(radius, "radius"),
            thread_count(n_jobs),
        )
    )


def fit_patches(
    tree: KDTree,
    centres: ArrayLike,
    radius: float,
    sides: ArrayLike | None = None,
    n_jobs: int | None = -1,
) -> Patches:
    """The surface of `tree` around any centres, with normals towards `sides` if given."""
    centres = as_points(centres, "centres", allow_empty=True)
    sides = np.empty((0, 3)) if sides is None else as_points(sides, "sides", allow_empty=True)
    radius = as_length(radius, "radius")
    return Patches(_core.fit_patches(tree.core, centres, sides, radius, thread_count(n_jobs)))


def unsigned_normals(tree: KDTree, n_jobs: int | None) -> Array:
    """A normal for each point of the tree, at a reach that suits the cloud as a whole."""
    sample = tree.points[:: len(tree) // 256 + 1]
    reach = float(np.median(tree.query(sample, k=20, n_jobs=1)[0][:, -1]))
    if not 0 < reach < np.inf:  # very few points, or mostly repeated ones
        return curvature(tree.points, n_jobs=n_jobs).normals
    return _core.plane_normals(tree.core, 1.2 * reach, thread_count(n_jobs))
