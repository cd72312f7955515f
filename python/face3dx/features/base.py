"""The two kinds of feature step: fixed ones on images and volumes, and learned ones on vectors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from face3dx.arrays import Array

PRECISIONS = (np.float64, np.float32)


class GridStep(TransformerMixin, BaseEstimator):
    """Turns (n, rows, columns, ...) grids into vectors, and learns nothing."""

    learns_nothing = True

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class LinearStep(TransformerMixin, BaseEstimator):
    """Learns `mean_` and `matrix_`, and maps x to (x − mean_) @ matrix_."""

    mean_: Array
    matrix_: Array

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        if y is None:
            rows = validate_data(self, X, dtype=PRECISIONS)
            labels = np.arange(len(rows))
        else:
            rows, subjects = validate_data(self, X, y, dtype=PRECISIONS)
            labels = np.unique(subjects, return_inverse=True)[1]
        self.mean_ = rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
        self.matrix_ = self._learn(rows - self.mean_, labels).astype(rows.dtype, copy=False)
        return self

    def _learn(self, centred: Array, labels: Array) -> Array:
        raise NotImplementedError

    def transform(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=PRECISIONS, reset=False)
        return (rows - self.mean_) @ self.matrix_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def class_means(rows: Array, labels: Array) -> Array:
    members = np.arange(labels.max() + 1)[:, None] == labels
    return (members / members.sum(axis=1, keepdims=True)) @ rows
