"""Surfaces as images of the directions from a centre, which align with no search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from face3dx import _core
from face3dx.arrays import Array
from face3dx.geometry.raster import Raster


@dataclass(frozen=True)
class Chart(Raster):
    """A stereographic projection about +z, which keeps small shapes undistorted.

    Cells are `step` apart where a sphere of `radius` meets the axis. Rows run downwards. A
    surface is (rows, columns, 8) float32 surfels: a point, a weight, a normal and a 1.
    Where it has none, all eight are 0.
    """

    centre: tuple[float, float, float]
    radius: float

    @cached_property
    def rays(self) -> Array:
        """(rows, columns, 3) unit vectors."""
        slopes = self.places / (2 * self.radius)
        squared = (slopes**2).sum(axis=2, keepdims=True)
        return np.dstack([2 * slopes, 1 - squared]) / (1 + squared)

    def project(self, points: Array) -> tuple[Array, Array]:
        """The places of points, and their distances from the centre."""
        rows = _core.project(points.reshape(-1, 3), self.centre, self.radius)
        return rows[:2].T.reshape(*points.shape[:-1], 2), rows[2].reshape(points.shape[:-1])

    def filled(self, images: Array, weights: Array) -> Array:
        """Where the weight is 0, the mean of what is near, fading to 0 far from anything."""
        sums, total = (
            self.blur(planes, 0.05 * self.radius) + 0.02 * self.blur(planes, 0.15 * self.radius)
            for planes in (images * weights, weights)
        )
        return np.where(weights > 0, images, sums / (total + 1e-3)).astype(np.float32)

    def symmetric(self, image: Array, weights: Array) -> Array:
        """The weighted mean of an image and its mirror image, with its gaps filled."""
        sums, weights = (values + values[:, ::-1] for values in (image * weights, weights))
        return self.filled(sums / np.maximum(weights, 1e-6), np.minimum(weights, 1))

    def surface(self, planes: Array) -> Array:
        """From (8, rows, columns). No surfel of it spans two lines of the cache."""
        room = np.empty(planes.size + 8, np.float32)
        first = -room.ctypes.data // room.itemsize % 8
        surface = room[first : first + planes.size].reshape(self.rows, self.columns, 8)
        surface[:] = planes.transpose(1, 2, 0)
        return surface

    def icp(self, pairs: Sequence[tuple[Array, Array]], scales: Sequence[float]) -> Array:
        """Projective ICP of each pair's (8, n) surfels to its surface, a robust step per scale.

        It gives (pairs, 3, n): the point-to-plane residuals, the squared differences of the
        normals, and the products of the weights. All are 0 where either has no surface.
        """
        return _core.projective_icp(pairs, self.centre, 2 * self.radius / self.step, scales)
