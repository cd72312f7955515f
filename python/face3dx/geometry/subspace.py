"""What a few modes leave unexplained of rows that have gaps and outliers."""

from collections.abc import Sequence

import numpy as np

from face3dx import _core
from face3dx.arrays import Array


class Subspace:
    """`modes` are orthogonal rows, each as long as the deviation along it."""

    def __init__(self, modes: Array) -> None:
        self._core = _core.Subspace(modes)

    def residuals(self, rows: Array, ridges: Array | float, scales: Sequence[float]) -> Array:
        """Each row less its fit, by IRLS with Geman-McClure weights: one step for each scale.

        A value of 0 is a gap. No row's bits depend on the others, or on its place among them.
        """
        return self._core.residuals(rows, np.full(len(rows), ridges, np.float32), scales)
