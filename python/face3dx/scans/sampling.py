"""Points spread over triangles, so that a coarse mesh stands for its surface."""

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.scans.units import MILLIMETRES, likely_units

SPACING = 1.2  # mm
MOST_SAMPLES = 2_000_000
# Steps of a low-discrepancy sequence in the plane: powers of the inverse plastic number.
STEPS = np.array([0.7548776662466927, 0.5698402909980532])


def sample_spacing(meshes: list[tuple[Array, Array]], unit: str | None) -> float:
    """The distance between samples, in the meshes' own unit."""
    if not any(len(triangles) for _, triangles in meshes):
        return np.inf
    vertices = np.concatenate([vertices for vertices, _ in meshes])
    units = [unit] if unit else likely_units(vertices[np.isfinite(vertices).all(axis=1)])
    if not units:
        return np.inf
    area = sum(_areas(*mesh).sum() for mesh in meshes)
    finest = SPACING / MILLIMETRES[units[0]]
    return max(finest, float(np.sqrt(area / MOST_SAMPLES)))


class SurfaceSamples:
    """The vertices, and further points wherever the triangles are larger than `spacing`."""

    def __init__(self, vertices: Array, triangles: Array, spacing: float) -> None:
        self.vertices = len(vertices)
        # A mesh has half a vertex for each triangle already.
        wanted = np.maximum(_areas(vertices, triangles) / spacing**2 - 0.5, 0)
        counts = np.diff(np.floor(np.cumsum(wanted)), prepend=0).astype(int)
        self._corners = np.repeat(triangles, counts, axis=0)
        square = (np.arange(1, len(self._corners) + 1)[:, None] * STEPS) % 1
        folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
        self._weights = np.column_stack([1 - folded.sum(axis=1), folded])

    def __len__(self) -> int:
        return self.vertices + len(self._corners)

    def of(self, values: Array) -> Array:
        """Values of the vertices, interpolated at the samples."""
        if not len(self._corners):
            return values
        between = np.einsum("nk,nkd->nd", self._weights, values[self._corners])
        if values.dtype.kind != "f":
            between = np.rint(between)
        return np.concatenate([values, between.astype(values.dtype)])


def _areas(vertices: Array, triangles: Array) -> Array:
    areas = np.empty(len(triangles))
    for first in range(0, len(triangles), 2**18):  # bounds the temporaries
        a, b, c = vertices[triangles[first : first + 2**18].T]
        with np.errstate(all="ignore"):
            areas[first : first + 2**18] = lengths_of(np.cross(b - a, c - a)) / 2
    return np.nan_to_num(areas, posinf=0)
