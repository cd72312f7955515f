"""Interpolation that does not overshoot. SciPy's takes longer to import than a decision takes."""

import numpy as np

from face3dx.arrays import Array


def pchip(knots: Array, values: Array, at: Array) -> Array:
    """Monotone cubic Hermite interpolation of rows (Fritsch and Butland), level beyond the ends."""
    widths = np.diff(knots)[:, None]
    secants = np.diff(values, axis=0) / widths
    before, after = secants[:-1], secants[1:]
    share = (2 * widths[1:] + widths[:-1]) / (3 * (widths[1:] + widths[:-1]))
    inner = np.divide(
        before * after,
        share * after + (1 - share) * before,
        out=np.zeros(before.shape),
        where=before * after > 0,
    )
    first, last = (_end_slope(widths[ends], secants[ends]) for ends in ([0, 1], [-1, -2]))
    slopes = np.vstack([first, inner, last])

    at = np.clip(at, knots[0], knots[-1])
    piece = np.searchsorted(knots[1:-1], at)
    t = (at - knots[piece])[..., None] / widths[piece]
    bend = (1 - t) * (slopes[piece] - secants[piece]) - t * (slopes[piece + 1] - secants[piece])
    return values[piece] + t * widths[piece] * (secants[piece] + (1 - t) * bend)


def _end_slope(widths: Array, secants: Array) -> Array:
    """Of the parabola through three points, within what keeps the end monotone."""
    slope = secants[0] + widths[0] * (secants[0] - secants[1]) / widths.sum()
    return np.clip(slope, np.minimum(0, 3 * secants[0]), np.maximum(0, 3 * secants[0]))
