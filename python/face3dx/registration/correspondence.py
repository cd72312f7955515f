"""A point of the scan, and its colour, for each point of the average face."""

import numpy as np

from face3dx.arrays import Array, dots, lengths_of
from face3dx.geometry import KDTree, fit_patches, selected, voxel_means
from face3dx.registration.anatomy import MIRROR
from face3dx.registration.average import AverageFace
from face3dx.registration.grid import Grid

# Millimetres.
FURTHEST_SURFACE = 16.0  # from the average face; beyond it lie hands and hair
COLOR_REACH = 6.0

BLUR_PER_NOISE, BLUR_PER_SPACING = 2.5, 0.35
LEAST_SEEN = 0.15


def corresponding_points(
    surface: Array, noise: float, spacing: float, average: AverageFace
) -> tuple[Array, Array]:
    """The points, and which of them were seen. The rest are filled in."""
    lattice = average.grid.lattice
    anchors = average.points.take(lattice.points, axis=0)
    points, found = _nearest_on_surface(surface, noise, spacing, anchors)
    seen = lattice.spread(found.astype(np.float32)) > 0.99
    shifts = lattice.spread((points - anchors).astype(np.float32))
    # Smoothing the difference from the average face removes noise without flattening the nose.
    shifts = average.grid.fill_by_symmetry(shifts, seen, MIRROR)
    points = average.points + average.grid.smooth(shifts, BLUR_PER_NOISE * noise)
    return points.astype(np.float32), seen


def _nearest_on_surface(
    surface: Array, noise: float, spacing: float, anchors: Array
) -> tuple[Array, Array]:
    """The nearest points of the fitted surface, which are steadier than the nearest samples."""
    reach = max(3.0, 8 * min(noise, 1.6), 2.8 * spacing)
    widest_gap = 0.8 + spacing + noise  # to the nearest sample, along the surface
    samples = KDTree(voxel_means(surface, reach / 4))
    nearest = samples.points[samples.query(anchors, n_jobs=1)[1]]
    plane = fit_patches(samples, nearest, reach, n_jobs=1)
    feet = anchors - dots(anchors - plane.points, plane.normals)[:, None] * plane.normals
    patches = fit_patches(samples, feet, reach, n_jobs=1)
    seen = (
        (lengths_of(feet - plane.points) < widest_gap)
        & (patches.neighbours >= 6)
        & (lengths_of(patches.points - feet) < reach / 2)
        & (lengths_of(patches.points - anchors) < FURTHEST_SURFACE)
    )
    return patches.points, seen


def has_color(colors: Array) -> Array:
    return (colors[:, 0] | colors[:, 1] | colors[:, 2]) > 0


def colors_at(
    points: Array, seen: Array, surface: Array, colors: Array | None, spacing: float, grid: Grid
) -> Array | None:
    if colors is None or not (lit := has_color(colors)).any():
        return None
    distances, nearest = KDTree(selected(surface, lit)).query(points, n_jobs=1)
    known = seen & (distances < COLOR_REACH)
    taken = selected(colors, lit).take(nearest, axis=0)
    measured = selected(taken, known)
    # One colour all over is a mesh's default material, not a texture.
    if known.mean() < LEAST_SEEN or (measured == measured[0]).all():
        return None
    tone = np.full(len(measured), 1 / len(measured), np.float32) @ measured
    blended = grid.smooth(taken - tone, BLUR_PER_SPACING * spacing, known)
    return (tone + grid.fill_by_symmetry(blended, known)).clip(0, 255).astype(np.float32)
