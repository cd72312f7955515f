"""The surface as it was measured, denoised, for aligning two faces to each other."""

import numpy as np

from face3dx.arrays import Array, lengths_of, unit_vectors
from face3dx.geometry import KDTree, fit_patches, voxel_means
from face3dx.registration import Face
from face3dx.registration.anatomy import INSIDE_THE_HEAD

# Millimetres. The region ends at the temples and the jaw; a fringe or a beard lies within it.
RADII, DEEPEST = np.array([85.0, 92.0]), -100.0
SPACING = 3.0

SQUASH = 0.3  # of the line of sight, when a patch's points are chosen
GRAZING = 0.25  # the cosine below which a sensor sees only its own artefacts


def measured_surface(face: Face) -> Array:
    """(m, 7): a point, its normal, and how squarely the sensor saw it. Nothing is filled in.

    A depth sensor errs along its line of sight, often in steps. Patches that reach further in
    that direction average over the steps instead of following them.
    """
    points = face.surface.astype(np.float64)
    sight = face.line_of_sight
    squash = np.eye(3) - (1 - SQUASH) * np.outer(sight, sight)
    reach = float(np.clip(2 * face.noise + 2.9 * face.spacing, 5, 16))

    wanted = (lengths_of(points[:, :2] / RADII) < 1) & (points[:, 2] > DEEPEST)
    centres = voxel_means(points[wanted], SPACING)
    sides = np.broadcast_to(sight, centres.shape) if sight.any() else centres - INSIDE_THE_HEAD
    samples = KDTree(voxel_means(points @ squash, reach / 5))
    patches = fit_patches(samples, centres @ squash, reach, sides, n_jobs=1)

    normals = unit_vectors(patches.normals @ squash)
    facing = normals @ sight if sight.any() else np.ones(len(normals))
    surface = np.column_stack([patches.points @ np.linalg.inv(squash), normals, facing])
    return surface[(patches.neighbours >= 8) & (facing > GRAZING)].astype(np.float32)
