"""What is no face, though a search for one may settle on it. Each looks towards +z."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from face3dx.arrays import unit_vectors
from simulation.meshes import between, ellipsoid, folds, joined, rotation, sheet, turned, waves
from simulation.occluders import open_hand

PLANE = np.dstack(np.meshgrid(*2 * [np.arange(-220, 221, 4.0)]))
X, Y = np.moveaxis(PLANE, 2, 0)


def torso(rng):
    """Below a face, in its frame."""
    width, depth = rng.uniform(160, 240), rng.uniform(80, 140)
    below = 190 - Y - rng.uniform(0.15, 0.5) * np.abs(X)
    rounded = (1 - (np.abs(X) / width) ** rng.uniform(2, 4)) * np.tanh(below / rng.uniform(40, 120))
    chest = np.exp(-(((np.abs(X) - 80) / 55) ** 2) - ((Y - rng.normal(0, 25)) / 55) ** 2)
    collar = np.hypot(X, (Y - 190) * rng.uniform(0.5, 1.2)) + rng.uniform(0, 0.6) * np.abs(X)
    seams = rng.uniform(0, 22) * np.exp(
        -(((collar - rng.uniform(65, 110)) / rng.uniform(6, 25)) ** 2)
    )
    seams += rng.normal(0, 4) * np.exp(-((X / rng.uniform(5, 20)) ** 2))
    z = depth * np.sqrt(rounded.clip(0)) + between(rng, 2, 50) * chest + seams
    z += rng.uniform(0.2, 1) * folds(rng, PLANE)
    top, back = rng.uniform(-330, -290), rng.uniform(-190, -150)
    return sheet(np.dstack([X, Y + top, z + back]), (below > 0) & (np.abs(X) < width))


def shirt(rng):
    neck = ellipsoid((rng.uniform(45, 65), 90, 55), 3).moved(np.eye(3), (0, -140, -115))
    whole = joined([torso(rng), neck]).moved(np.eye(3), (0, rng.uniform(150, 280), 80))
    return replace(whole, vertices=np.minimum(whole.vertices, (999, rng.uniform(60, 200), 999)))


def cloth(rng):
    bend = rng.normal(0, 0.002, 2) * (rng.random() < 0.6)
    return sheet(np.dstack([PLANE, rng.uniform(0.5, 1.8) * folds(rng, PLANE) + PLANE**2 @ bend]))


def vessel(rng):
    """A bottle, a vase or a lamp."""
    knots = np.cumsum(between(rng, 8, 90, rng.integers(4, 10)))
    radii = between(rng, 12, 100, len(knots))
    heights = np.linspace(knots[0], knots[-1], 48)
    smooth = rng.random() < 0.5
    outline = (
        PchipInterpolator(knots, radii)(heights) if smooth else np.interp(heights, knots, radii)
    )
    outline[[0, -1]] = 0
    return turned(heights - heights.mean(), outline, rng.uniform(0.6, 1)).moved(rotation(rng, 50))


def lumps(rng):
    """A toy, a fruit, a cushion or a heap of boxes: a body, with parts that stick out."""
    size = between(rng, 45, 110) * between(rng, 0.7, 1.4, 3)
    parts = [ellipsoid(size, between(rng, 2, 8) if rng.random() < 0.3 else 2, 48)]
    for _ in range(rng.integers(0, 9)):
        place = unit_vectors(rng.normal((0, 0, 0.7), 1)) * size * rng.uniform(0.75, 1.05)
        part = ellipsoid(between(rng, 10, 45) * between(rng, 0.5, 1.8, 3), between(rng, 1.7, 4))
        parts.append(part.moved(rotation(rng, 90), place))
    whole = joined(parts)
    for wavelength in between(rng, 20, 160, 2):
        swell = wavelength * between(rng, 0.002, 0.06) * waves(rng, whole.vertices, wavelength)
        whole.vertices[:] += swell[:, None] * unit_vectors(whole.vertices)
    return whole


def dummy(rng):
    """A print, flat or bent, or an egg; with a nose stuck on."""
    x, y = X * 0.55, Y * 0.55
    across, down = between(rng, 55, 160), between(rng, 80, 160 if rng.random() < 0.4 else 3000)
    rise = 1 - (x / across) ** 2 - (y / down) ** 2
    base, length, width = rng.uniform(5, 20), rng.uniform(25, 60), rng.uniform(11, 26)
    ridge = np.minimum(1 - y / length, 1 + y / base).clip(0) ** rng.uniform(0.6, 1.2)
    flanks = np.clip(1 - (np.abs(x) / width) ** rng.uniform(1, 2), 0, 1)
    nose = ridge * flanks if rng.random() < 0.5 else (ridge + flanks - 1).clip(0)
    z = min(across, 100) * (np.sqrt(rise.clip(0)) - 1) + rng.uniform(8, 36) * nose
    return sheet(np.dstack([x, y, z + rng.uniform(0, 0.15) * folds(rng, PLANE)]), rise > 0.05)


def hands(rng):
    return joined([open_hand(rng).moved(rotation(rng, 45), rng.normal(0, 35, 3)) for _ in range(2)])


THINGS = {shirt: 0.33, cloth: 0.17, vessel: 0.1, lumps: 0.23, dummy: 0.13, hands: 0.04}
