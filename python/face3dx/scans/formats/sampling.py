"""Points spread over triangles, so that a coarse mesh stands for its surface."""

from functools import cached_property

import numpy as np

from face3dx.arrays import Array
from face3dx.scans.units import Unit, likely_units, millimetres_in

SPACING = 1.2  # mm
MOST_SAMPLES = 2_000_000
CHUNK = 4096  # triangles, whose temporaries fit the cache
# Steps of a low-discrepancy sequence in the plane: powers of the inverse plastic number.
STEPS = np.array([0.7548776662466927, 0.5698402909980532])


def sample_spacing(vertices: list[Array], area: float, unit: Unit | None) -> float:
    """The distance between samples, in the unit of a mesh's parts."""
    if not area:
        return np.inf
    some = np.concatenate(vertices)[:: sum(map(len, vertices)) // 2000 + 1]
    units = [unit] if unit else likely_units(some[np.isfinite(some).all(axis=1)])
    if not units:
        return np.inf
    return max(SPACING / millimetres_in(units[0]), float(np.sqrt(area / MOST_SAMPLES)))


class SurfaceSamples:
    """The vertices, and further points wherever the triangles are larger than `spacing`."""

    def __init__(self, vertices: int, triangles: Array, areas: Array, spacing: float) -> None:
        self.vertices, self.triangles = vertices, triangles
        # A mesh has half a vertex for each triangle already.
        totals = np.cumsum(np.maximum(areas / spacing**2 - 0.5, 0))
        numbers = np.arange(1, int(totals[-1:].sum()) + 1)
        self._owners = np.searchsorted(totals, numbers)
        square = (numbers[:, None] * STEPS) % 1
        folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
        self._weights = np.column_stack([1 - folded.sum(axis=1), folded])

    def of(self, values: Array, corners: Array | None = None) -> Array:
        """Values of the vertices, or those that each triangle's `corners` index, at the samples."""
        at_vertices = values if corners is None else values.take(corners.take(self._corners), 0)
        if not len(self._owners):
            return at_vertices
        corners = (self.triangles if corners is None else corners)[self._owners]
        between = np.einsum("nk,nkd->nd", self._weights, values.take(corners, axis=0))
        if values.dtype.kind != "f":
            between = np.rint(between)
        return np.concatenate([at_vertices, between.astype(values.dtype)])

    def labelled(self, labels: Array) -> Array:
        """The label of each sample's triangle; -1 for a vertex of none."""
        return np.append(labels, np.int16(-1)).take(
            np.concatenate([self._corners // 3, self._owners])
        )

    @cached_property
    def _corners(self) -> Array:
        """One of the corners that meet at each vertex, or -1."""
        corners = np.full(self.vertices, -1, np.int32)
        corners[self.triangles.ravel()] = np.arange(self.triangles.size, dtype=np.int32)
        return corners


def areas_of(vertices: Array, triangles: Array) -> Array:
    areas, axes = np.empty(len(triangles)), np.ascontiguousarray(vertices.T, float)
    for first in range(0, len(triangles), CHUNK):
        a, b, c = (axes.take(corner, axis=1) for corner in triangles[first : first + CHUNK].T)
        (x, y, z), (u, v, w) = b - a, c - a
        squares = (y * w - z * v) ** 2 + (z * u - x * w) ** 2 + (x * v - y * u) ** 2
        areas[first : first + CHUNK] = np.sqrt(squares) / 2
    return np.where(np.isfinite(areas), areas, 0)
