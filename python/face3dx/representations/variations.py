"""The ways in which two scans of one person differ: simulating them, and taking them off."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from face3dx.arrays import Array
from face3dx.representations.unrolled import CHART, ON_FACE, typical

COUNT = 600
# Deviations, in radians and millimetres.
TURN, SHIFT, DRIFT, NOISE = 0.03, 1.5, 0.7, 0.15
# Where expressions move the skin: across, up, width, height and deviation.
MOBILE = ((0, -35, 45, 25, 3.0), (0, 45, 45, 12, 1.0))

MODES = 140
SIMULATED_WORTH = 150  # the simulated variations count as this many real ones
HAND = 8.0  # mm; a larger gap is no movement of the skin
FIT_SCALES = (8, 3.5, 1.8, 1.3)  # mm, of the robust steps that fit the modes


@cache
def variations() -> Array:
    """(COUNT, rows, columns) changes of relief: a new pose, an expression for half, and noise."""
    rng = np.random.default_rng(0)

    def field(reach: float) -> Array:
        values = CHART.blur(rng.standard_normal((COUNT, *ON_FACE.shape)).astype(np.float32), reach)
        return values / values.std(axis=0)

    points, normals = typical().points, typical().normals
    by_pose = np.dstack([TURN * np.cross(points, normals), SHIFT * normals]).astype(np.float32)
    poses = np.hstack([*rng.standard_normal((2, COUNT, 3))]).astype(np.float32)
    mobility = sum(
        deviation * np.exp(-0.5 * (((CHART.places - (x, y)) / (width, height)) ** 2).sum(axis=2))
        for x, y, width, height, deviation in MOBILE
    )
    changes = np.tensordot(poses, by_pose, (1, 2))
    changes[1::2] += mobility * field(12)[1::2]
    return changes + DRIFT * field(16) + NOISE * field(3)


def modes_of_variation(real: Iterable[Array], cells: Array | slice = slice(None)) -> Array:
    """Over these cells of the face, from the simulated changes and from real ones."""
    simulated = variations()[:, ON_FACE][:, cells] * (SIMULATED_WORTH / COUNT) ** 0.5
    changes = np.vstack([simulated, *(gaps / (1 + (gaps / HAND) ** 4) for gaps in real)])
    return main_modes(changes / (SIMULATED_WORTH + len(changes) - COUNT) ** 0.5, MODES)


@cache
def simulated_modes() -> Array:
    return modes_of_variation([])


def main_modes(changes: Array, count: int) -> Array:
    """Their principal directions, the largest first, each as long as they reach along it."""
    if len(changes) > changes.shape[1]:  # as few rows as cells have the same directions
        changes = np.asarray(np.linalg.qr(changes, "r"))
    return np.linalg.eigh(changes @ changes.T)[1].T[::-1][:count] @ changes


def beyond_modes(gaps: Array, modes: Array, ridge: float) -> Array:
    """Each row less its robust fit by the modes. A gap of exactly 0 is unknown, and has no say."""
    solve = np.linalg.inv(modes @ modes.T + ridge * np.eye(len(modes))).astype(np.float32)
    fit, known = np.zeros_like(gaps), gaps != 0
    for scale in FIT_SCALES:
        left = (gaps - fit) * known
        fit = (fit + left / (1 + (left / scale) ** 2) ** 2) @ modes.T @ solve @ modes
    return gaps - fit
