"""Points spread over triangles, so that a coarse mesh stands for its surface."""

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
        self.vertices = vertices
        # A mesh has half a vertex for each triangle already.
        wanted = np.maximum(areas / spacing**2 - 0.5, 0)
        counts = np.diff(np.floor(np.cumsum(wanted)), prepend=0).astype(int)
        self._corners = triangles.take(np.repeat(np.arange(len(counts)), counts), axis=0)
        square = (np.arange(1, len(self._corners) + 1)[:, None] * STEPS) % 1
        folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
        self._weights = np.column_stack([1 - folded.sum(axis=1), folded])

    def __len__(self) -> int:
        return self.vertices + len(self._corners)

    def of(self, values: Array) -> Array:
        """Values of the vertices, interpolated at the samples."""
        if not len(self._corners):
            return values
        between = np.einsum("nk,nkd->nd", self._weights, values.take(self._corners, axis=0))
        if values.dtype.kind != "f":
            between = np.rint(between)
        return np.concatenate([values, between.astype(values.dtype)])


def areas_of(vertices: Array, triangles: Array) -> Array:
    areas, axes = np.empty(len(triangles)), np.ascontiguousarray(vertices.T, float)
    for first in range(0, len(triangles), CHUNK):
        a, b, c = (axes.take(corner, axis=1) for corner in triangles[first : first + CHUNK].T)
        (x, y, z), (u, v, w) = b - a, c - a
        squares = (y * w - z * v) ** 2 + (z * u - x * w) ** 2 + (x * v - y * u) ** 2
        areas[first : first + CHUNK] = np.sqrt(squares) / 2
    return np.where(np.isfinite(areas), areas, 0)
