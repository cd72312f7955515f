"""The ways in which two scans of one person differ: simulating them, and taking them off."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from face3dx.arrays import Array, dots
from face3dx.representations.unrolled import CHART, ON_FACE, typical

COUNT = 600
# Deviations, in radians and millimetres.
TURN, SHIFT, DRIFT, NOISE = 0.03, 1.5, 0.7, 0.15
# Where expressions move the skin: across, up, width, height and deviation.
MOBILE = ((0, -35, 45, 25, 3.0), (0, 45, 45, 12, 1.0))

MODES = 140
SIMULATED_WORTH = 150  # the simulated variations count as this many real ones
FIT_SCALES = (8, 3.5, 1.8, 1.3)  # mm, of the robust steps that fit the modes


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


def modes_of_variation(real: Sequence[Array]) -> Array:
    """Over the cells of the face, from the simulated changes and these real ones."""
    simulated = variations()[:, ON_FACE] * (SIMULATED_WORTH / COUNT) ** 0.5
    return main_modes(np.vstack([simulated, *real]) / (SIMULATED_WORTH + len(real)) ** 0.5, MODES)


@cache
def simulated_modes() -> Array:
    return modes_of_variation([])


def main_modes(changes: Array, count: int) -> Array:
    """Their principal directions, the largest first, each as long as they reach along it."""
    return np.linalg.eigh(changes @ changes.T)[1].T[::-1][:count] @ changes


def beyond_modes(gaps: Array, modes: Array, ridge: float) -> Array:
    """Each row less its robust fit by the modes. A gap of exactly 0 is unknown, and has no say."""
    solve = np.linalg.inv(modes @ modes.T + ridge * np.eye(len(modes))).astype(np.float32)
    fit, known = np.zeros_like(gaps), gaps != 0
    for scale in FIT_SCALES:
        left = (gaps - fit) * known
        fit = (fit + left / (1 + (left / scale) ** 2) ** 2) @ modes.T @ solve @ modes
    return gaps - fit
