"""What one expert's distances say about each candidate, along the last axis.

Tied candidates share what their places would give, so no order of the gallery is favoured.
"""

import numpy as np

from face3dx.arrays import Array, median_of

PRODUCT_FLOOR = 1e-3  # a probe's normalised distance may fall below 0


def places(distances: Array) -> tuple[Array, Array]:
    """How many candidates are nearer than each, and how many are not further. NaN comes last."""
    distances = np.where(np.isnan(distances), np.inf, distances)
    order = np.argsort(distances, axis=-1)
    ordered, count = np.take_along_axis(distances, order, -1), distances.shape[-1]
    starts = np.ones(ordered.shape, bool)
    starts[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    steps = np.arange(count, dtype=np.float32)
    first = np.maximum.accumulate(np.where(starts, steps, 0), axis=-1)
    ends = np.where(np.roll(starts, -1, axis=-1), steps + 1, count)
    end = np.minimum.accumulate(ends[..., ::-1], axis=-1)[..., ::-1]
    nearer, not_further = np.empty_like(first), np.empty_like(first)
    np.put_along_axis(nearer, order, first, -1)
    np.put_along_axis(not_further, order, end, -1)
    return nearer, not_further


def earned(distances: Array, prizes: Array) -> Array:
    """What each candidate gets, if the nearest gets prizes[0], the next prizes[1], and so on."""
    if len(prizes) == 1:  # needs no sorting
        best = distances == np.fmin.reduce(distances, axis=-1, keepdims=True)
        gains = prizes[0] * best / np.maximum(best.sum(axis=-1, keepdims=True), 1)
    else:
        nearer, not_further = (counts.astype(np.intp) for counts in places(distances))
        totals = np.r_[0, np.cumsum(prizes)]
        gains = totals.take(not_further, mode="clip") - totals.take(nearer, mode="clip")
        gains /= not_further - nearer
    return np.where(np.isnan(distances), np.nan, gains)


def confidence(distances: Array) -> Array:
    """Eq. 2 of 2008: the lead of the best class over the second, relative to the median.

    It is 0 where the median is the best distance, or there is no second class.
    """
    ordered = np.sort(np.where(np.isfinite(distances), distances, np.nan), axis=-1)
    lead, span = ordered[..., :2][..., -1] - ordered[..., 0], median_of(ordered) - ordered[..., 0]
    return np.divide(lead, span, out=np.zeros(span.shape), where=span > 0)


def logarithms(distances: Array) -> Array:
    return np.log(np.maximum(distances, PRODUCT_FLOOR))
