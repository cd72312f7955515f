"""The average face, to which every scan is aligned."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import KDTree, Patches, fit_patches
from face3dx.registration.anatomy import TYPICAL
from face3dx.registration.grid import Grid, grid_of
from face3dx.registration.settings import Registration

DEEPEST = -85.0  # mm behind the nose tip; the grid's corners may lie beside the head


@dataclass(frozen=True, eq=False)
class AverageFace:
    settings: Registration
    heights: Array  # the z of each point of the grid
    landmarks: Array  # (7, 3), in the order of LANDMARKS

    def __reduce__(self) -> tuple[Any, ...]:
        return AverageFace, (self.settings, self.heights, self.landmarks)  # without its caches

    @property
    def grid(self) -> Grid:
        return grid_of(self.settings)

    @cached_property
    def tree(self) -> KDTree:
        grid = self.grid
        return KDTree(np.column_stack([grid.x[grid.inside], grid.y[grid.inside], self.heights]))

    @property
    def points(self) -> Array:
        return self.tree.points

    @cached_property
    def normals(self) -> Array:
        return self._patches(max(6.0, 3 * self.settings.spacing)).normals.copy()

    @cached_property
    def directions(self) -> Array:
        """(2n, 3): the first principal directions, then the second."""
        patches = self._patches(self.settings.curvature_reach)
        return np.concatenate([patches.direction1, patches.direction2], dtype=np.float32)

    def _patches(self, reach: float) -> Patches:
        forward = np.broadcast_to([0.0, 0, 1], self.points.shape)
        return fit_patches(self.tree, self.points, reach, forward, n_jobs=1)

    @cached_property
    def depth_image(self) -> Array:
        """At the settings' image size; outside the ellipse, the nearest height inside."""
        from scipy import ndimage

        grid, (rows, columns) = self.grid, self.settings.image_size
        nearest = ndimage.distance_transform_edt(~grid.inside, return_indices=True)[1]
        heights = grid.as_image(self.heights)[tuple(nearest)]
        zoom = rows / heights.shape[0], columns / heights.shape[1]
        return ndimage.zoom(heights, zoom, order=1, mode="nearest").astype(np.float32)


@cache
def starting_face(settings: Registration) -> AverageFace:
    """The generated face that stands in until an average has been learned."""
    grid = grid_of(settings)
    heights = TYPICAL.heights(grid.x[grid.inside], grid.y[grid.inside])
    return AverageFace(settings, np.maximum(heights, DEEPEST), TYPICAL.landmarks)
