"""A coarser grid, on which smooth things cost a fraction to compute."""

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import Raster


class Lattice:
    """Every `stride`th row and column of a mask, from which smooth values are interpolated."""

    def __init__(self, inside: Array, stride: int) -> None:
        # About the middle, so that the lattice is as symmetric as the mask.
        middle = np.array(inside.shape) // 2
        half = -(-middle // stride)
        self.raster = Raster(step=stride, rows=2 * half[0] + 1, columns=2 * half[1] + 1)
        offsets = np.argwhere(inside) - middle
        self.places = offsets[:, ::-1] * (1.0, -1.0)  # of the points

        # Each point's four corners, and its bilinear shares in them as whole numbers.
        corners = offsets[:, None] // stride + [(0, 0), (0, 1), (1, 0), (1, 1)]
        shares = (stride - np.abs(corners * stride - offsets[:, None])).prod(axis=2)
        cells = (corners + half) @ (self.raster.columns, 1)
        largest_first = np.argsort(-shares.ravel(), kind="stable")[: np.count_nonzero(shares)]
        # The cells that any point depends on; for each a point, and for each point one of them.
        self.cells, firsts = np.unique(cells.take(largest_first), return_index=True)
        self.points = largest_first[firsts] // 4
        self.nearest = self.cells.searchsorted(cells[np.arange(len(cells)), shares.argmax(axis=1)])

    def spread(self, values: Array) -> Array:
        """From a value or a row for each cell to the same for each point."""
        images = np.zeros((*values.shape[1:], self.raster.rows * self.raster.columns), np.float32)
        images[..., self.cells] = values.T
        images = images.reshape(*values.shape[1:], self.raster.rows, self.raster.columns)
        return self.raster.sample(images, self.places).T
