"""The colour of the unrolled face, in forms that the light disturbs little."""

from dataclasses import replace

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import KDTree, selected, voxel_means_with
from face3dx.presets.default.chart import CHART, ON_FACE, PRESENT, WEIGHT, surfels
from face3dx.registration import Face, once_per_face
from face3dx.registration.correspondence import has_color

FINE = replace(CHART, step=CHART.step / 2, rows=2 * CHART.rows - 1, columns=2 * CHART.columns - 1)
SQUASH = 0.1  # of the line of sight: a colour belongs to a pixel, however noisy its depth is
LEAST_COLORED = 0.1  # of the face
DARK = 8.0  # added to each channel, so that noise in the shadows does not pass for an edge

# The blur in millimetres, and the change of a logarithm in one fine cell that is half an edge.
GREY_BLUR, FAINT_GREY = 1.5, 0.03
TINT_BLUR, FAINT_TINT = 2.2, 0.01
SIGNED = 0.6  # the weight of an edge's sign, beside its direction
POOLING = 5.0  # mm
POOLED = (ON_FACE & (CHART.places[..., 0] >= 0))[::2, ::2]  # the cells that are kept of that
MIRRORED = np.array([1, -1, 1, -1, 1, 1, -1, -1], np.float32)  # each image's sign in a mirror


@once_per_face
def edges(face: Face) -> Array | None:
    """Images on the chart: four of the edges in brightness, four of those in colour, and a weight.

    All are changes of logarithms, so the light's strength and colour, and the skin's, cancel.
    """
    if (measured := _log_colors(face)) is None:
        return None
    colors, weights = measured
    down, across = _slopes(colors.mean(axis=0, keepdims=True), GREY_BLUR, FAINT_GREY)
    # At twice its angle, an edge stays the same when the light comes from the other side.
    unsigned = across**2 - down**2, 2 * across * down
    tint = _slopes(colors[[0, 2]] - colors[1], TINT_BLUR, FAINT_TINT)
    return np.array([SIGNED * down, SIGNED * across, *unsigned, *tint, weights[::2, ::2]])


def pooled_edges(face: Face) -> Array | None:
    """The edges as local means over both sides of the face, so that a shift changes them little.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (planes, places) array or None
        None without colour.
    """
    if (planes := edges(face)) is None:
        return None
    sums, total = (CHART.blur(images, POOLING) for images in (planes[:-1] * planes[-1], planes[-1]))
    means = (sums + MIRRORED[:, None, None] * sums[..., ::-1]) / (total + total[:, ::-1] + 0.05)
    return means[:, ::2, ::2][:, POOLED]


def sparse_edges(face: Face) -> Array | None:
    """Those on a chequerboard, which say as much in half the bytes."""
    pooled = pooled_edges(face)
    return None if pooled is None else pooled[:, np.argwhere(POOLED).sum(axis=1) % 2 == 0]


def _log_colors(face: Face) -> tuple[Array, Array] | None:
    """(3, rows, columns) logarithms on the fine chart, with gaps filled; and each cell's weight."""
    if face.surface_colors is None or not (lit := has_color(face.surface_colors)).any():
        return None
    sight = face.line_of_sight
    squash = np.eye(3) - (1 - SQUASH) * np.outer(sight, sight)
    points, colors = selected(face.surface, lit), selected(face.surface_colors, lit)
    points, colors = voxel_means_with(points, colors, FINE.step)
    samples, shades = KDTree(points @ squash), np.log(colors.T + DARK, dtype=np.float32, order="C")

    if len(samples) < 4:
        return None
    surface = _doubled(np.moveaxis(surfels(face), 2, 0)[[0, 1, 2, WEIGHT, PRESENT]] * ON_FACE)
    cells = surface[-1] > 0.45
    *between, trust, known = surface.reshape(5, -1).compress(cells.ravel(), axis=1)
    distances, nearest = samples.query((between / known).T @ squash, k=4, n_jobs=1)
    squared = distances.T.astype(np.float32, order="C") ** 2
    spacing = max(face.spacing, FINE.step)
    shares = np.exp((squared[0] - squared) * (0.5 / (0.42 * spacing) ** 2))
    blended = (shares * shades.take(nearest.T.copy(), axis=1)).sum(axis=1) / shares.sum(axis=0)

    planes = np.zeros((4, *cells.shape), np.float32)
    trust = trust / known * (distances[:, 0] < 0.9 * spacing + 0.5)
    for plane, values in zip(
        planes, [*blended - blended.mean(axis=1, keepdims=True), trust], strict=True
    ):
        plane[cells] = values
    image, weights = planes[:3], planes[3]
    # One colour all over is a mesh's default material, not a texture.
    if (
        np.count_nonzero(weights) < LEAST_COLORED * 4 * ON_FACE.sum()
        or np.ptp(blended, axis=1).max() < 1e-3
    ):
        return None
    return FINE.filled(image, np.sign(weights)), weights


def _slopes(planes: Array, blur: float, faint: float) -> Array:
    """Down and then across, on the coarse chart, with a joint length below 1."""
    slopes = np.concatenate(np.gradient(FINE.blur(planes, blur), axis=(1, 2)))[:, ::2, ::2]
    return slopes / np.sqrt((slopes**2).sum(axis=0) + faint**2)


def _doubled(images: Array) -> Array:
    """With the means of their neighbours between the rows, and between the columns."""
    fine = np.empty((len(images), FINE.rows, FINE.columns), np.float32)
    fine[:, ::2, ::2], fine[:, ::2, 1::2] = images, (images[..., 1:] + images[..., :-1]) / 2
    fine[:, 1::2] = (fine[:, 2::2] + fine[:, :-2:2]) / 2
    return fine
