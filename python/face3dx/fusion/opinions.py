"""What one expert's distances say about each candidate, along the last axis.

Tied candidates share what their places would give, so no order of the gallery is favoured.
"""

import numpy as np

from face3dx.arrays import Array, median_of

FEW_PLACES = 16
PRODUCT_FLOOR = 1e-3  # a probe's normalised distance may fall below 0


def earned(distances: Array, rank_points: Array) -> Array:
    """What each of (probes, candidates) gets, if the nearest gets rank_points[0], and so on."""
    known = ~np.isnan(distances)
    filled = np.where(known, distances, np.inf)
    totals = np.r_[0, np.cumsum(rank_points)]

    def share(nearer: Array, not_further: Array) -> Array:
        won = totals.take(not_further, mode="clip") - totals.take(nearer, mode="clip")
        return won / (not_further - nearer)

    gains = np.zeros(distances.shape)
    if len(rank_points) > FEW_PLACES:
        order = np.argsort(filled)
        ordered, places = np.take_along_axis(filled, order, 1), np.arange(filled.shape[1])
        starts = np.c_[np.ones(len(filled), bool), ordered[:, 1:] != ordered[:, :-1]]  # of ties
        nearer = np.maximum.accumulate(starts * places, axis=1)
        further = np.maximum.accumulate(np.roll(starts, -1, axis=1)[:, ::-1] * places, axis=1)
        np.put_along_axis(gains, order, share(nearer, len(places) - further[:, ::-1]), 1)
    else:  # only the leaders need a place
        last = min(len(rank_points), filled.shape[1]) - 1
        leaders = np.partition(filled, last)[:, : last + 1]
        placed = filled <= leaders[:, -1:]
        rows, values = np.nonzero(placed)[0], filled[placed][:, None]
        tied_last = values[:, 0] == leaders[rows, -1]
        not_further = np.where(tied_last, placed.sum(1)[rows], (leaders[rows] <= values).sum(1))
        gains[placed] = share((leaders[rows] < values).sum(1), not_further)
    gains[~known] = np.nan
    return gains


def confidence(distances: Array) -> Array:
    """Eq. 2 of 2008: the margin of the best class over the second, relative to the median.

    Parameters
    ----------
    distances : (..., classes) array
        One matcher's.

    Returns
    -------
    (...) array
        0 where the median is the best distance, or there is no second class.
    """
    ordered = np.sort(np.where(np.isfinite(distances), distances, np.nan), axis=-1)
    margin, span = ordered[..., :2][..., -1] - ordered[..., 0], median_of(ordered) - ordered[..., 0]
    return np.divide(margin, span, out=np.zeros(span.shape), where=span > 0)


def logarithms(distances: Array) -> Array:
    return np.log(np.maximum(distances, PRODUCT_FLOOR))


def evidence(z: Array) -> Array:
    """The log odds of a match grow with the square of its z among the impostors, so an expert
    that cannot tell these scans apart says little. The first deviation is what chance gives.
    """
    return 0.2 * z - np.minimum(z + 1, 0) ** 2
