"""Landmarks for a face that came without them."""

import numpy as np

from face3dx.arrays import Array, dots
from face3dx.geometry import KDTree
from face3dx.registration.average import AverageFace

REACH = 14.0  # mm; the deviation of the window around a landmark
PATCH = 40.0  # mm; its cut-off
STIFFNESS = 0.05  # holds a landmark where the surface around it is too plain to place it
ROBUST_SCALE = 3.0  # mm
STEPS = 5
RECESS = np.array([1, 1, 1, 1, 0, 0.5, 0.5])  # mm; corners lie in folds that a fitted surface spans


def fit_landmarks(points: Array, average: AverageFace) -> Array:
    """Slide the average face's surface around each landmark to where it fits this face."""
    tree = KDTree(points)
    count = min(len(points), int(np.pi * (PATCH / 2 / average.settings.spacing) ** 2 * 2))
    distances, around = average.tree.query(average.landmarks, k=count, n_jobs=1)
    distances, around = distances[:, :: count // 200 + 1], around[:, :: count // 200 + 1]
    patches, normals = average.points[around], average.normals[around]
    window = np.exp(-0.5 * (distances / REACH) ** 2)
    window /= window.sum(axis=1, keepdims=True)

    shifts = np.zeros_like(average.landmarks)
    for _ in range(STEPS):
        moved = patches + shifts[:, None]
        gaps = dots(points[tree.query(moved, n_jobs=1)[1]] - moved, normals)
        weighted = (window / (1 + (gaps / ROBUST_SCALE) ** 2))[..., None] * normals
        stiffness = np.swapaxes(weighted, 1, 2) @ normals + STIFFNESS * np.eye(3)
        pull = np.einsum("lni,ln->li", weighted, gaps) - STIFFNESS * shifts
        shifts += np.linalg.solve(stiffness, pull[..., None])[..., 0]

    # Onto the surface, along the normal.
    places = average.landmarks + shifts
    nearest = tree.query(places, n_jobs=1)[1]
    normals = average.normals[nearest]
    return places + (dots(points[nearest] - places, normals) - RECESS)[:, None] * normals
