"""Images whose cells have places, in a plane."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from face3dx import _core
from face3dx.arrays import Array
from face3dx.geometry.grids import blur


@dataclass(frozen=True, kw_only=True)
class Raster:
    """Cells are `step` apart. A place is its lengths to the right and upwards from the middle."""

    step: float
    rows: int
    columns: int

    @cached_property
    def places(self) -> Array:
        """(rows, columns, 2)"""
        across, down = (self.step * (np.arange(n) - (n - 1) / 2) for n in (self.columns, self.rows))
        return np.dstack(np.meshgrid(across, -down))

    def pixels_at(self, places: Array) -> tuple[Array, Array]:
        """The column and the row, with their fractions."""
        column = places[..., 0] / self.step + (self.columns - 1) / 2
        return column, (self.rows - 1) / 2 - places[..., 1] / self.step

    def cells_at(self, places: Array) -> Array:
        """The number of the cell that is nearest to each of (n, 2) places, row by row."""
        return _core.nearest_cells(*self.pixels_at(places), self.rows, self.columns)

    def in_front(self, points: Array, cell: float, thickness: float) -> Array:
        """A mask of the points whose z is near the highest in a square of that size."""
        cells = self.cells_at(points * (self.step / cell))
        front = np.full(self.rows * self.columns, -np.inf)
        np.maximum.at(front, cells, points[:, 2].astype(float))
        return points[:, 2] > front.take(cells) - thickness

    def splat(self, places: Array, values: Array) -> Array:
        """An image of each row of the values, shared bilinearly; and then one of 1."""
        return _core.splat(np.atleast_2d(values), *self.pixels_at(places), self.rows, self.columns)

    def sample(self, images: Array, places: Array) -> Array:
        return interpolated(images, *self.pixels_at(places))

    def blur(self, images: Array, deviation: float) -> Array:
        return blur(images, deviation / self.step)


def interpolated(images: Array, column: Array, row: Array) -> Array:
    """(..., n) bilinear samples of (..., rows, columns) images, whose edges go on for ever."""
    values = _core.interpolate(images.reshape(-1, *images.shape[-2:]), column, row)
    return values.reshape(*images.shape[:-2], -1)
