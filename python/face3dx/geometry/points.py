"""Clouds of points: checking them, choosing among them, and thinning them."""

import numpy as np
from numpy.typing import ArrayLike

from face3dx import _core
from face3dx.arrays import Array, as_length, as_numbers
from face3dx.errors import InputError

LARGEST_COORDINATE = 1e15  # squared distances must fit single precision


def as_points(values: ArrayLike, name: str, allow_empty: bool = False) -> Array:
    """Finite float64 points, (n, 3)."""
    points = as_numbers(values, name)
    if points.ndim != 2 or points.shape[1] != 3:
        raise InputError(f"{name} must have the shape (n, 3), not {points.shape}")
    if not (len(points) or allow_empty):
        raise InputError(f"{name} is empty")
    if not _core.all_within(points, LARGEST_COORDINATE):
        raise InputError(f"{name} holds NaN, infinity or a value beyond {LARGEST_COORDINATE:g}")
    return points


def selected(rows: Array, mask: Array) -> Array:
    """`rows[mask]` of an (n, k) array, which NumPy is slow at when k is small."""
    table = np.ascontiguousarray(rows).view(np.uint8)
    return _core.select_rows(table, mask)[:-1].view(rows.dtype)


def voxel_counts(points: ArrayLike, cell: float) -> Array:
    """For each point, how many there are in its cube of a grid."""
    numbers = _core.voxel_numbers(as_points(points, "points"), _as_cell(cell))
    return np.bincount(numbers).take(numbers)


def voxel_means(points: ArrayLike, cell: float) -> Array:
    """The mean of the points in each occupied cube of a grid."""
    return voxel_means_with(points, None, cell)[0]


def voxel_means_with(
    points: ArrayLike, values: ArrayLike | None, cell: float
) -> tuple[Array, Array]:
    """Those, and the means of the points' (n, 3) values."""
    points = as_points(points, "points", allow_empty=True)
    values = points[:0] if values is None else as_points(values, "values", allow_empty=True)
    return _core.voxel_means(points, values, _as_cell(cell))


def _as_cell(cell: float) -> float:
    return max(1e-15, as_length(cell, "cell", allow_zero=True))
