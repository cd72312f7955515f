"""A face's own landmarks."""

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.registration.anatomy import MIRROR, OTHER_SIDE
from face3dx.registration.correspondence import has_color
from face3dx.registration.detection import detect

INWARDS = {0: 1, 1: -1, 2: 1, 3: -1, 5: 1, 6: -1}  # from each corner of the eyes and the mouth
# Millimetres.
SEARCH_RANGE = 10.0  # before and behind the network's landmark
CREASE = 3.0  # by which a corner may lie below the skin around it
SLIT = 3.0  # half the height of a slit, and the deviation of the network's error
ARCH = 1.2  # by which its darkest line lies above its corners, in simulated scans
SHIFTS = np.arange(-8, 8.1, 0.5)
FAINT = 0.02  # a share of the brightness


def landmarks_on(skin: Array, colors: Array | None, occluders: Array, spacing: float) -> Array:
    """(7, 3): the network's, from the face and its mirror image, and then moved to what is seen.

    The network knows where eyes lie in its own people, but the scan has measured these.
    """
    points = np.vstack([skin, occluders])
    one, other = (detect(points * side, np.eye(4)).landmarks * side for side in (1, MIRROR))
    places = (one + other[OTHER_SIDE]) / 2
    if colors is not None:
        lit = has_color(colors)
        brightness = np.log(colors[lit].mean(axis=1) + 8)
        for corner, side in INWARDS.items():
            offsets = skin[lit] - places[corner] - (side * SLIT, 0, 0)
            places[corner, 1] += _rise_to_slit(offsets, brightness)
    x, y, z = np.moveaxis(skin - places[:, None], 2, 0)
    weights = np.exp(-(x**2 + y**2) / (2 * max(spacing, 2) ** 2) - (z / SEARCH_RANGE) ** 4)
    gaps = np.vecdot(weights, z) / (weights.sum(axis=1) + 0.5)
    places[:, 2] += gaps**3 / (gaps**2 + CREASE**2)
    return places


def _rise_to_slit(offsets: Array, brightness: Array) -> float:
    """An eye or a mouth is a line that is darker than the skin above and below it."""
    near = (lengths_of(offsets) < 25) & (np.abs(offsets[:, 0]) < 2 * SLIT)
    if near.sum() < 10:
        return 0
    above, brightness = offsets[near, 1] - ARCH - SHIFTS[:, None], brightness[near]
    slit, around = (
        np.exp(-0.5 * (above / sigma) ** 2) + 1e-9 for sigma in (SLIT / 1.5, 1.5 * SLIT)
    )
    darkness = around @ brightness / around.sum(axis=1) - slit @ brightness / slit.sum(axis=1)
    chances = (darkness.clip(0) ** 2 + FAINT**2) * np.exp(-0.5 * (SHIFTS / (1.5 * SLIT)) ** 2)
    return float(SHIFTS @ chances / chances.sum())
