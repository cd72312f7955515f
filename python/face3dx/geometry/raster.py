"""Images whose cells have places, in a plane."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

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
        """The number of the nearest cell, row by row."""
        column, row = map(np.rint, self.pixels_at(places))
        cells = row.clip(0, self.rows - 1) * self.columns + column.clip(0, self.columns - 1)
        return cells.astype(int)

    def in_front(self, points: Array, cell: float, thickness: float) -> Array:
        """A mask of the points whose z is near the highest in a square of that size."""
        cells = self.cells_at(points * (self.step / cell))
        front = np.full(self.rows * self.columns, -np.inf)
        np.maximum.at(front, cells, points[:, 2].astype(float))
        return points[:, 2] > front.take(cells) - thickness

    def splat(self, places: Array, values: Array) -> Array:
        """An image of each row of the values, shared bilinearly; and then one of 1."""
        cells, shares = _corners(*self.pixels_at(places), self.rows, self.columns)
        sums = [
            np.bincount(cells.ravel(), (shares * row).ravel(), self.rows * self.columns)
            for row in (*np.atleast_2d(values), 1)
        ]
        return np.reshape(sums, (-1, self.rows, self.columns)).astype(np.float32)

    def sample(self, images: Array, places: Array) -> Array:
        return interpolated(images, *self.pixels_at(places))

    def blur(self, images: Array, deviation: float) -> Array:
        return blur(images.astype(np.float32, copy=False), deviation / self.step)


def interpolated(images: Array, column: Array, row: Array) -> Array:
    """(..., n) bilinear samples of (..., rows, columns) images, whose edges go on for ever."""
    cells, shares = _corners(column, row, *images.shape[-2:])
    corners = images.reshape(*images.shape[:-2], -1).take(cells, axis=-1)
    return np.einsum("...kn,kn->...n", corners, shares.astype(np.float32))


def _corners(column: Array, row: Array, rows: int, columns: int) -> tuple[Array, Array]:
    """(4, n): the cells around each place, and their shares."""
    column, row = column.clip(0, columns - 1), row.clip(0, rows - 1)
    left, top = column.astype(int).clip(max=columns - 2), row.astype(int).clip(max=rows - 2)
    right, down = column - left, row - top
    shares = np.array([1 - down, down])[:, None] * np.array([1 - right, right])
    cells = top * columns + left + np.array([0, 1, columns, columns + 1])[:, None]
    return cells, shares.reshape(4, -1)
