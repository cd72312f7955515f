"""A coarser grid, on which smooth things cost a fraction to compute."""

import numpy as np

from face3dx.arrays import Array


class Lattice:
    """Every `stride`th row and column of a mask, from which smooth values are interpolated."""

    def __init__(self, inside: Array, stride: int) -> None:
        from scipy import sparse

        self.stride = stride
        # About the middle, so that the lattice is as symmetric as the mask.
        middle = np.array(inside.shape) // 2
        half = -(-middle // stride)
        self.shape = tuple(2 * half + 1)
        down, across = [
            sparse.csr_array(
                np.maximum(
                    1
                    - np.abs(
                        (np.arange(size)[:, None] - centre) / stride - np.arange(-most, most + 1)
                    ),
                    0,
                )
            )
            for size, centre, most in zip(inside.shape, middle, half, strict=True)
        ]
        everywhere = sparse.kron(down, across, format="csr")[np.flatnonzero(inside)]
        self.cells = np.flatnonzero(everywhere.sum(axis=0))  # those that any point depends on
        self._weights = everywhere[:, self.cells].astype(np.float32)
        self._transposed = self._weights.T.tocsr()
        self.nearest = self._weights.argmax(axis=1)  # for each point, a cell
        self.points = self._transposed.argmax(axis=1)  # for each cell, a point

    def spread(self, values: Array) -> Array:
        """From the cells to the points."""
        return self._weights @ values

    def pool(self, values: Array) -> Array:
        """From the points to the cells."""
        return self._transposed @ values / self.stride**2
