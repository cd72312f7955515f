"""A point of the scan, and its colour, for each point of the average face."""

import numpy as np

from face3dx.arrays import Array, dots, lengths_of
from face3dx.geometry import KDTree, fit_patches, voxel_means
from face3dx.registration.average import AverageFace

# Millimetres.
FURTHEST_SURFACE = 16.0  # from the average face; beyond it lie hands and hair
COLOR_REACH = 6.0

BLUR_PER_NOISE = 2.5
LEAST_SEEN = 0.15
MIRROR = np.array([-1, 1, 1])


def corresponding_points(
    surface: Array, noise: float, spacing: float, average: AverageFace
) -> tuple[Array, Array]:
    """The points, and which of them were seen. The rest are filled in."""
    points, seen = _nearest_on_surface(surface, noise, spacing, average)
    # Smoothing the difference from the average face removes noise without flattening the nose.
    shifts = average.grid.fill_by_symmetry(points - average.points, seen, MIRROR)
    points = average.points + average.grid.smooth(shifts, BLUR_PER_NOISE * noise)
    return points.astype(np.float32), seen


def _nearest_on_surface(
    surface: Array, noise: float, spacing: float, average: AverageFace
) -> tuple[Array, Array]:
    """The nearest points of the fitted surface, which are steadier than the nearest samples."""
    reach = max(3.0, 8 * min(noise, 1.6), 2.8 * spacing)
    widest_gap = 0.8 + spacing + noise  # to the nearest sample, along the surface
    samples = KDTree(voxel_means(surface, reach / 4))
    nearest = samples.points[samples.query(average.points, n_jobs=1)[1]]
    plane = fit_patches(samples, nearest, reach, n_jobs=1)
    feet = (
        average.points - dots(average.points - plane.points, plane.normals)[:, None] * plane.normals
    )
    patches = fit_patches(samples, feet, reach, n_jobs=1)
    seen = (
        (lengths_of(feet - plane.points) < widest_gap)
        & (patches.neighbours >= 6)
        & (lengths_of(patches.points - feet) < reach / 2)
        & (lengths_of(patches.points - average.points) < FURTHEST_SURFACE)
    )
    return patches.points, seen


def colors_at(
    points: Array, seen: Array, surface: Array, colors: Array | None, average: AverageFace
) -> Array | None:
    if colors is None or (lit := colors.any(axis=1)).sum() < 3:
        return None
    distances, nearest = KDTree(surface[lit]).query(points, k=3, n_jobs=1)
    known = seen & (distances[:, 0] < COLOR_REACH)
    weights = 1 / (distances + 0.2 * average.settings.spacing) ** 2
    blended = np.einsum("nk,nkc->nc", weights / weights.sum(axis=1)[:, None], colors[lit][nearest])
    # One colour all over is a mesh's default material, not a texture.
    if known.mean() < LEAST_SEEN or np.ptp(blended[known], axis=0).max() < 1:
        return None
    tone = blended[known].mean(axis=0)
    filled = tone + average.grid.fill_by_symmetry(blended - tone, known)
    return filled.clip(0, 255).astype(np.float32)
