"""What a scanner adds to a surface: spikes, floating points, noise and false colour."""

from functools import reduce

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import KDTree, fit_patches

NEIGHBOURS = 6
LONELINESS = 3.0
NOISE_REACH = 12.0  # mm; wide enough to span the steps of a depth camera
RAMP, RAMP_STEPS = 0.92, 32  # no axis explains over three quarters of a real face's colour


def without_spikes(tree: KDTree) -> Array:
    """A mask of the points that are not far lonelier than their own neighbours are.

    The comparison is local because the spacing of a scan varies with its slope.
    """
    distances, neighbours = tree.query(tree.points, k=NEIGHBOURS, n_jobs=1)
    reach = distances[:, -1].copy()
    return reach <= LONELINESS * reduce(np.minimum, reach.take(neighbours).T)


def noise_and_spacing(tree: KDTree) -> tuple[float, float]:
    """How far the points typically are from their smooth surface, and from each other."""
    patches = fit_patches(tree, tree.points[:: len(tree) // 400 + 1], NOISE_REACH, n_jobs=1)
    spacing = NOISE_REACH * np.sqrt(np.pi / np.median(patches.neighbours))
    return float(np.median(patches.roughness)), float(spacing)


def is_a_ramp(colors: Array, coordinates: Array) -> bool:
    """Whether the colours only tell one coordinate, as when a viewer paints by depth.

    All faces then have the same contours, which texture experts would take for a likeness.
    """
    shades = colors[np.argsort(coordinates.T, kind="stable")].astype(np.float32)
    steps = shades[:, len(colors) % RAMP_STEPS :].reshape(3, RAMP_STEPS, -1, 3)
    unexplained = steps.var(axis=2).sum(axis=2).mean(axis=1)
    return bool(unexplained.min() < (1 - RAMP) * shades[0].var(axis=0).sum())
