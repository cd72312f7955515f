"""What a scanner adds to a surface: spikes, floating points, noise and false colour."""

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import KDTree, fit_patches, voxel_counts

NEIGHBOURS = 6
LONELINESS = 3.0
NOISE_REACH = 12.0  # mm; wide enough to span the steps of a depth camera
RAMP, RAMP_STEPS = 0.92, 32  # no axis explains over three quarters of a real face's colour


def without_spikes(points: Array) -> Array:
    """A mask of the points that are not far lonelier than their own neighbours are.

    The comparison is local because the spacing of a scan varies with its slope. Only points that
    are lonely by the standard of its densest part need be compared.
    """
    tree, kept = KDTree(points), np.ones(len(points), bool)

    def reach(chosen: Array | slice) -> tuple[Array, Array]:
        distances, neighbours = tree.query(tree.points[chosen], k=NEIGHBOURS, n_jobs=1)
        return distances[..., -1], neighbours.clip(max=len(tree) - 1)

    sample = np.sort(reach(np.s_[:: len(tree) // 200 + 1])[0])
    lonely = LONELINESS * sample[len(sample) // 20]
    suspects = np.flatnonzero(voxel_counts(tree.points, lonely) < NEIGHBOURS)
    own, neighbours = reach(suspects)
    far = own > lonely
    kept[suspects[far]] = own[far] <= LONELINESS * reach(neighbours[far])[0].min(axis=1)
    return kept


def noise_and_spacing(tree: KDTree) -> tuple[float, float]:
    """How far the points typically are from their smooth surface, and from each other."""
    patches = fit_patches(tree, tree.points[:: len(tree) // 400 + 1], NOISE_REACH, n_jobs=1)
    spacing = NOISE_REACH * np.sqrt(np.pi / np.median(patches.neighbours))
    return float(np.median(patches.roughness)), float(spacing)


def is_a_ramp(colors: Array, coordinates: Array) -> bool:
    """Whether the colours only tell one coordinate, as when a viewer paints by depth.

    All faces then have the same contours, which texture experts would take for a likeness.
    """
    shades = colors.T.astype(np.float32, order="C")
    order = np.argsort(coordinates.T, kind="stable")[:, len(colors) % RAMP_STEPS :]
    steps = shades.take(order.reshape(3, RAMP_STEPS, -1), axis=1)  # channels, axes, steps, points
    unexplained = steps.var(axis=3).sum(axis=0).mean(axis=1)
    return bool(unexplained.min() < (1 - RAMP) * shades.var(axis=1).sum())
