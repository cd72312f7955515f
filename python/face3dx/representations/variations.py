"""Simulated ways in which two scans of one person differ, for learning from one scan a person."""

from functools import cache

import numpy as np

from face3dx.arrays import Array, dots
from face3dx.representations.unrolled import CHART, typical

COUNT = 600
# Deviations, in radians and millimetres.
TURN, SHIFT, DRIFT, NOISE = 0.03, 1.5, 0.7, 0.15
# Where expressions move the skin: across, up, width, height and deviation.
MOBILE = ((0, -35, 45, 25, 3.0), (0, 45, 45, 12, 1.0))


@cache
def variations() -> Array:
    """(COUNT, rows, columns) changes of relief: a new pose, an expression for half, and noise."""
    rng = np.random.default_rng(0)

    def field(reach: float) -> Array:
        values = CHART.blur(rng.standard_normal((COUNT, CHART.rows, CHART.columns)), reach)
        return values / values.std(axis=0)

    turns, shifts = rng.standard_normal((2, COUNT, 1, 1, 3))
    moves = TURN * np.cross(turns, typical().points) + SHIFT * shifts
    mobility = sum(
        deviation * np.exp(-0.5 * (((CHART.places - (x, y)) / (width, height)) ** 2).sum(axis=2))
        for x, y, width, height, deviation in MOBILE
    )
    expressive = (np.arange(COUNT) % 2)[:, None, None]
    changes = dots(moves, typical().normals) + expressive * mobility * field(12)
    return (changes + DRIFT * field(16) + NOISE * field(3)).astype(np.float32)
