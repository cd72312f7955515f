"""The fine relief of a face, which neither its pose nor its expression explains."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from face3dx.arrays import Array, as_numbers
from face3dx.errors import InputError
from face3dx.representations.unrolled import COARSE
from face3dx.representations.variations import HAND, beyond_modes, main_modes, modes_of_variation

VARIATIONS = 100  # modes, of the ways in which one person's scans differ
SHAPES, SCANS_PER_SHAPE = 30, 6  # modes of broad shape; with more, they would explain their scans
RIDGE = 2.25  # mm²
SKETCH_STEP, SKETCH_VARIATIONS = 0.125, 50  # mm, and modes


class Detail(TransformerMixin, BaseEstimator):
    """Takes `heights`, and removes the mean face, variations, and people's broad shapes.

    What is left counts most at `reach` times its usual size, and ever less beyond that.
    """

    def __init__(self, reach: float = 2.0) -> None:
        self.reach = reach

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        heights = _as_heights(X)
        seen = np.count_nonzero(heights, axis=0)
        self.mean_ = (heights.sum(axis=0, dtype=float) / np.maximum(seen, 1)).astype(np.float32)
        shapes = self._centred(heights).clip(-HAND, HAND) / len(heights) ** 0.5
        count = min(SHAPES, len(heights) // SCANS_PER_SHAPE)
        variation = modes_of_variation(() if y is None else _changes(heights, y), COARSE)
        self.modes_ = np.vstack([variation[:VARIATIONS], main_modes(shapes, count)])
        left = np.abs(self._left(heights))
        self.usual_ = float(np.median(left[left > 0])) if left.any() else 1.0
        return self

    @property
    def n_features_out_(self) -> int:
        return len(self.mean_)

    def transform(self, X: ArrayLike) -> Array:
        left = self._left(_as_heights(X)) / (self.reach * self.usual_)
        return left / (1 + left**2)

    def sketch(self, heights: Array) -> Array:
        """A byte for each cell of one face, for `misfits`. 0 still means unseen."""
        steps = np.rint(self._centred(heights) / SKETCH_STEP).clip(-127, 127)
        return np.where(steps == 0, heights != 0, steps).astype(np.int8)

    def misfits(self, probe: Array, others: Array) -> Array:
        """From 0 to 1, how much of two sketches' shared surface differs by more than a variation.

        It sees through an expression better than two templates do, as the broad shapes cancel.
        """
        shared = (probe != 0) & (others != 0)
        gaps = np.subtract(others, probe, dtype=np.float32) * shared * SKETCH_STEP
        left = beyond_modes(gaps, self.modes_[:SKETCH_VARIATIONS] * (probe != 0), RIDGE)
        agreed = (shared / (1 + (left / self.usual_) ** 2)).sum(axis=1)
        return 1 - agreed / np.maximum(shared.sum(axis=1), 1)

    def _centred(self, heights: Array) -> Array:
        return (heights - self.mean_) * (heights != 0)

    def _left(self, heights: Array) -> Array:
        return beyond_modes(self._centred(heights), self.modes_, RIDGE) * (heights != 0)


def _changes(heights: Array, subjects: ArrayLike) -> Iterator[Array]:
    """Each scan less the next of the same person, in an order that depends on the faces alone."""
    labels = np.unique(subjects, return_inverse=True)[1]
    for one, other in pairwise(np.lexsort([heights.sum(axis=1), labels])):
        if labels[one] == labels[other]:
            yield (heights[one] - heights[other]) * heights[[one, other]].all(axis=0)


def _as_heights(rows: ArrayLike) -> Array:
    heights = as_numbers(rows, "X", np.float32)
    if heights.shape[1:] != (COARSE.sum(),):
        raise InputError(f"X must hold `heights` of faces, not the shape {heights.shape}")
    return heights
