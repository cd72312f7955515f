"""Cross-correlation of images at small shifts."""

from collections.abc import Sequence

import numpy as np

from face3dx import _core
from face3dx.arrays import Array

SHIFTS = np.argwhere(np.ones((7, 7))) - 3  # cells down and across
# Of each image. By the Cauchy-Schwarz inequality, no sum of products then overflows 32 bits.
NORM = 2**15 - 1
ALIGNMENT = 16  # values


class FixedPointImages:
    """(planes, rows, columns) as 16-bit integers, whose products take half the time of floats'."""

    def __init__(self, images: Array) -> None:
        planes, rows, columns = images.shape
        flat = images.reshape(planes, -1)
        self.steps = np.sqrt(np.vecdot(flat, flat)) / NORM + 1e-30
        width = -(-(columns + SHIFTS.max()) // ALIGNMENT) * ALIGNMENT
        self.values = np.zeros((planes, rows, width), np.int16)
        self.values[..., :columns] = np.rint(images * (1 / self.steps)[:, None, None])

    def correlate(
        self, others: Sequence[FixedPointImages], planes: Sequence[tuple[int, int]]
    ) -> Array:
        """(planes, others, shifts): the sum over x of ours[x + shift] * theirs[x].

        Each of `planes` pairs one of our images with one of theirs. They are 0 beyond their edges.
        """
        products = _core.cross_correlate(self.values, [other.values for other in others], planes)
        ours, theirs = np.transpose(planes)
        steps = self.steps[ours] * np.array([other.steps for other in others])[:, theirs]
        return (
            products.reshape(len(planes), len(others), -1).astype(np.float32) * steps.T[..., None]
        )
