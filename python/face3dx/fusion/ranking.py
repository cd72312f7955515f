"""From distances to gallery scans to a ranking of classes."""

import numpy as np

from face3dx.arrays import Array


def class_distances(distances: Array, labels: Array) -> Array:
    """The smallest distance over each class's scans, along the last axis. NaN is no opinion.

    `labels` number the classes from 0, and every class has a scan.
    """
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    return np.fmin.reduceat(distances[..., order], starts, axis=-1)


def nearest_class(distances: Array) -> Array:
    """The index of the one smallest distance along the last axis; −1 for a tie, or for none."""
    distances = np.where(np.isnan(distances), np.inf, distances)
    best = distances.min(axis=-1, keepdims=True)
    decided = ((distances == best).sum(axis=-1) == 1) & (best[..., 0] < np.inf)
    return np.where(decided, distances.argmin(axis=-1), -1)
