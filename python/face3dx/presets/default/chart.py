"""The measured surface from temple to temple, unrolled about the middle of the head.

Unlike `Face.points`, it also holds the sides of the face, and nothing in it is filled in.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from face3dx.arrays import Array, dots, lengths_of, unit_vectors
from face3dx.geometry import (
    Chart,
    KDTree,
    blur,
    dilated,
    fit_patches,
    rasterize,
    triangles_of,
    voxel_means,
)
from face3dx.registration import Face, once_per_face
from face3dx.registration.anatomy import typical_sheet

CHART = Chart(centre=(0, 5, -105), radius=85, step=3.5, rows=53, columns=73)
# It ends at the hairline, the temples and the chin. A fringe or a beard lies within it.
ON_FACE: Array = lengths_of(CHART.places / (124, 90)) < 1
# The cells of every second row and column, which are what ICP and the variation model work on.
SAMPLES = np.flatnonzero(ON_FACE & ~(np.indices(ON_FACE.shape) % 2).any(axis=0))
MIRRORED_SAMPLES = np.searchsorted(
    SAMPLES, SAMPLES + CHART.columns - 1 - 2 * (SAMPLES % CHART.columns)
)
# Towards the ears, a noisy sensor smears the head into the hair. A clean one does not.
CLEAN, NOISY = 0.4, 1.2  # mm
TAPER = np.exp(-((CHART.places[..., 0].ravel() / 110) ** 4))
POINT, WEIGHT, NORMAL, PRESENT = slice(0, 3), 3, slice(4, 7), 7  # of a surfel

SQUASH = 0.3  # of the line of sight, when a patch's points are chosen
# The least is over the distance between samples, so that no fine noise is aliased into them.
PATCH_RADII = 9.0, 18.0  # mm
GRAZING = 0.05  # the cosine below which a sensor sees only its own artefacts


@dataclass(frozen=True, eq=False)
class Typical:
    radii: Array
    points: Array
    normals: Array


@cache
def typical() -> Typical:
    """The generated face on the chart."""
    places, radii = CHART.project(typical_sheet().reshape(-1, 3))
    nearest = KDTree(_flat(places)).query(_flat(CHART.places), n_jobs=1)[1]
    radii = blur(np.pad(radii[nearest], 3, "symmetric"), 0.7)[3:-3, 3:-3]
    points = CHART.centre + CHART.rays * radii[..., None]
    return Typical(radii, points, unit_vectors(np.cross(*np.gradient(points, axis=(0, 1)))))


@once_per_face
def surfels(face: Face) -> Array:
    """(rows, columns, 8): the denoised surface along each of the chart's rays.

    A depth sensor errs along its line of sight, often in steps. Patches that reach further in
    that direction average over the steps instead of following them.
    """
    sight = face.line_of_sight
    squash = np.eye(3) - (1 - SQUASH) * np.outer(sight, sight)
    stretch = np.linalg.inv(squash)
    radius = float(np.clip(2 * face.noise + 2.9 * face.spacing, *PATCH_RADII))
    samples = KDTree(voxel_means(face.surface @ squash, radius / 4))

    cells, points = _first_guesses(samples.points @ stretch, 2 * face.spacing + 3)
    rays = CHART.rays.reshape(-1, 3)[cells]
    for _ in range(2):  # onto the fitted surface, and along it back to the ray
        patches = fit_patches(samples, points @ squash, radius, rays @ stretch, n_jobs=1)
        fitted, normals = patches.points @ stretch, unit_vectors(patches.normals @ squash)
        radii = dots(fitted - CHART.centre, rays)
        above = dots(fitted - CHART.centre - rays * radii[:, None], normals)
        radii += np.clip(above / np.maximum(dots(normals, rays), 0.3), -6, 6)
        points = CHART.centre + rays * radii[:, None]

    measured = (
        (patches.neighbours >= 8)
        & (samples.query(points @ squash, n_jobs=1)[0] < 0.8 * face.spacing + 0.8)
        & (lengths_of(points - fitted) < 3)
    )
    facing = np.minimum(normals @ sight, in_view(sight)[cells]) if sight.any() else 1
    # A slanted surface keeps most of its weight, as depth noise hardly moves it along its normal.
    taper = TAPER[cells] ** np.interp(face.noise, (CLEAN, NOISY), (0, 1))
    weights = measured * taper * np.maximum(facing - GRAZING, 0) ** 0.25
    table = np.zeros((CHART.rows * CHART.columns, 8), np.float32)
    table[cells] = np.column_stack([points, weights, normals, weights > 0]) * (weights > 0)[:, None]
    return table.reshape(CHART.rows, CHART.columns, 8)


def pack(surface: Array) -> Array:
    """Surfels in a third of the bytes."""
    along = lengths_of(surface[..., POINT] - CHART.centre) - typical().radii
    packed = np.dstack([along * (surface[..., WEIGHT] > 0), surface[..., WEIGHT : NORMAL.stop]])
    return packed.astype(np.float16).ravel()


def unpack(packed: Array) -> Array:
    planes = np.empty((8, CHART.rows, CHART.columns), np.float32)
    planes[2 : NORMAL.stop] = packed.reshape(-1, 5).T.reshape(5, CHART.rows, CHART.columns)
    points, rays = _typical_planes()
    planes[POINT], planes[PRESENT] = points + rays * planes[2], 1
    return CHART.surface(planes * np.sign(planes[WEIGHT]))


@cache
def _typical_planes() -> Array:
    return (
        np.array([typical().points, CHART.rays]).transpose(0, 3, 1, 2).astype(np.float32, order="C")
    )


def above_typical(surface: Array) -> tuple[Array, Array]:
    """The surfels' heights over the typical face, 0 where it was not seen; and their weights."""
    above = dots(surface[..., POINT] - typical().points, typical().normals).astype(np.float32)
    return above * (surface[..., WEIGHT] > 0), surface[..., WEIGHT]


def _first_guesses(points: Array, furthest: float) -> tuple[Array, Array]:
    """The cells that have a point near their ray, and that point.

    Of several layers, such as a hand over a cheek, it prefers that nearest to the typical face.
    """
    places, radii = CHART.project(points)
    above = radii - typical().radii.ravel()[CHART.cells_at(places)]
    cells = np.flatnonzero(dilated(ON_FACE))
    wanted = CHART.places.reshape(-1, 2)[cells]
    nearest = KDTree(np.column_stack([places, 0.2 * above])).query(_flat(wanted), n_jobs=1)[1]
    near = lengths_of(places[nearest] - wanted) < furthest
    return cells[near], points[nearest[near]]


def in_view(sight: Array) -> Array:
    """How squarely each cell of the typical face is seen from there; 0 behind the nose.

    A sensor bridges what it cannot see with a false surface, which its own normals do not betray.
    """
    pixel, middle = 3.0, 45
    axes = np.linalg.svd(sight[None])[2][1:]
    points = (typical().points - CHART.centre).reshape(-1, 3)
    seen = np.column_stack([points @ axes.T / pixel + middle, points @ sight])
    front = rasterize(seen, triangles(), seen[:, 2], np.full((2 * middle + 1,) * 2, -np.inf))
    columns, rows = np.rint(seen[:, :2]).astype(int).clip(0, 2 * middle).T
    return (typical().normals.reshape(-1, 3) @ sight) * (front[rows, columns] < seen[:, 2] + 8)


@cache
def triangles() -> Array:
    return triangles_of(np.arange(ON_FACE.size).reshape(ON_FACE.shape))


def _flat(places: Array) -> Array:
    return np.concatenate([places, np.zeros_like(places[..., :1])], axis=-1)
