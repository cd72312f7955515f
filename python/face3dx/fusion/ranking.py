"""From distances to gallery scans to a ranking of classes."""

import numpy as np

from face3dx.arrays import Array


def class_distances(distances: Array, labels: Array) -> Array:
    """The smallest distance over each class's scans, along the last axis. NaN is no opinion.

    `labels` number the classes from 0, and every class has a scan.
    """
    return _by_class(np.fmin, distances, labels)


def class_sums(values: Array, labels: Array) -> Array:
    known = ~np.isnan(values)
    sums = _by_class(np.add, np.where(known, values, 0), labels)
    return np.where(_by_class(np.logical_or, known, labels), sums, np.nan)


def _by_class(combine: np.ufunc, values: Array, labels: Array) -> Array:
    ordered, sizes = values.take(labels.argsort(kind="stable"), axis=-1), np.bincount(labels)
    if len(sizes) == len(labels):
        return ordered
    return combine.reduceat(ordered, sizes.cumsum() - sizes, axis=-1)


def nearest_class(distances: Array) -> Array:
    """The index of the one smallest distance along the last axis; −1 for a tie, or for none."""
    distances = np.where(np.isnan(distances), np.inf, distances)
    best = distances.min(axis=-1, keepdims=True)
    decided = ((distances == best).sum(axis=-1) == 1) & (best[..., 0] < np.inf)
    return np.where(decided, distances.argmin(axis=-1), -1)


def on_shortlist(distances: Array, length: int | None) -> Array:
    """Which classes are among each probe's nearest, or tie with the last. With no length, all."""
    if length is None:
        return np.ones(distances.shape, bool)
    return distances <= np.sort(distances)[..., :length][..., -1:]


def after_shortlist(second: Array, first: Array) -> Array:
    """Classes that `second` has no distance for rank below the rest, in the order of `first`."""
    listed = np.isfinite(second)
    first = np.where(np.isnan(first), np.inf, first)
    worst = np.max(second, axis=-1, keepdims=True, where=listed, initial=-np.inf)
    nearest = np.min(first, axis=-1, keepdims=True, where=~listed, initial=np.inf)
    with np.errstate(invalid="ignore"):
        below = worst + 1 + (first - nearest)
    return np.where(listed, second, np.where(np.isfinite(below), below, first))
