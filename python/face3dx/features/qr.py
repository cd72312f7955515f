"""QR normalisation (2008, section V-A)."""

import numpy as np
from scipy.linalg import solve_triangular

from face3dx.arrays import Array
from face3dx.features.base import LinearStep, class_means


class QRNormalizer(LinearStep):
    """Maps f to f R⁻¹, where F = QR, so that strong coefficients stop drowning out the rest.

    With one scan a person, F holds the centred features. With several, it holds their
    differences from each person's mean.

    Parameters
    ----------
    ridge : float
        R is singular unless F has many more rows than columns, so each column gets a ridge: this
        times its energy, times columns over rows.
    """

    def __init__(self, ridge: float = 0.2) -> None:
        self.ridge = ridge

    def _learn(self, centred: Array, labels: Array) -> Array:
        rows, size = centred.astype(np.float64), centred.shape[1]
        total = (rows**2).mean(axis=0)
        repeats = len(rows) - labels.max() - 1
        if repeats:
            rows -= class_means(rows, labels)[labels]
        freedom = repeats or max(1, len(rows) - 1)
        rows /= np.sqrt(freedom)
        # A column's energy is itself uncertain with few rows, and may even be 0.
        energy = (rows**2).sum(axis=0) + total / freedom
        energy = np.maximum(energy, 1e-10 * energy.max() or 1)
        ridge = np.diag(np.sqrt(energy * (self.ridge * size / freedom + 1e-12)))
        return solve_triangular(np.linalg.qr(np.vstack([rows, ridge]), mode="r"), np.eye(size))
