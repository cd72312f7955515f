"""Telling the outer skin from what covers it, and from what lies within the head."""

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import dilated, eroded, selected
from face3dx.registration.network import Judgement
from face3dx.registration.relief_image import CHART, FEATURES, outer_surface

# The log odds that a cell is covered. At even odds, the noisy rims of real faces would go too.
COVERED, SURELY_COVERED = 1.0, 5.0
THINNEST, DEVIATIONS = 1.5, 6.0  # of the outer layer: in millimetres, and in its own roughness
DEEP = 5.0  # mm under that layer, where no noise reaches
HOLLOW = 0.08  # the share of the features' points that lie within, in a scan that has an inside
AHEAD = 25.0  # mm before the nose
APART = 1000.0  # mm that are added for each cell, so that one sort orders them all


def covered_and_inner(points: Array, judgement: Judgement) -> tuple[Array, Array, float]:
    """Two masks of points in the judged frame, and the share of the features that is covered."""
    places, radii = CHART.project(points)
    cells = CHART.cells_at(places)
    seen = np.bincount(cells, minlength=FEATURES.size).reshape(FEATURES.shape) > 0
    # Hysteresis: a patch counts if some of it is sure.
    hidden = CHART.blur(judgement.covered * seen, 2 * CHART.step) > SURELY_COVERED
    while (more := dilated(hidden) & (judgement.covered > COVERED) & ~hidden).any():
        hidden |= more
    covered = hidden.take(cells)

    outermost = eroded(dilated(_outermost(radii, cells, 0)))
    bends = np.abs(np.diff(outermost, 2, axis=1))[seen[:, 1:-1]] / 2
    thickness = THINNEST + DEVIATIONS * np.median(bends)
    depths = eroded(outermost).take(cells) - thickness - radii
    # In a single view, it is the sensor's flying pixels that lie outside, and the skin within.
    inner, bare = depths > 0, (FEATURES & (judgement.covered < 0)).take(cells)
    least = HOLLOW * bare.sum()
    if (inner & bare).sum() > least and (
        ((depths > DEEP) & bare).sum() > least or _has_a_gap(_heights(points, points)[bare])
    ):
        # On a slope the layers overlap in radius, but not in height over what is left of them.
        heights = _heights(points, points[~inner])
        inner |= heights < _outermost(heights, cells, -np.inf).take(cells) - thickness / 2
    else:
        inner[:] = False
    return covered & ~inner, inner, float((seen & hidden)[FEATURES].mean())


def _outermost(values: Array, cells: Array, empty: float) -> Array:
    """Each cell's upper sextile: in a dense scan, nearly every cell has a spike."""
    counts = np.bincount(cells, minlength=FEATURES.size)
    image, held = np.full(FEATURES.size, empty, float), np.flatnonzero(counts)
    places = (np.cumsum(counts) - 1 - counts // 6)[held]
    image[held] = np.sort(APART * cells + values)[places] - APART * held
    return image.reshape(FEATURES.shape)


def _heights(points: Array, surface: Array) -> Array:
    places, radii = CHART.project(points)
    return radii - CHART.sample(outer_surface(surface)[0], places)


def _has_a_gap(heights: Array) -> bool:
    """Between two layers. Noise is densest in the middle, where it has a fifth of the points."""
    return bool(np.mean(np.abs(heights) < 0.4 * np.median(np.abs(heights))) < 0.1)


def covered_from_afar(points: Array) -> float:
    """The share of the features that has something before it, beyond what the network sees."""
    x, y, z = points.T
    if z.max() < AHEAD:
        return 0.0
    x, y, z = selected(points, (np.abs(x) < 56) & (np.abs(y + 4) < 52) & (z > -75)).T
    # Cells of 8 mm, as no usable scan is sparser. In depth: the skin, ahead of it, and far off.
    columns, rows = ((x + 56) / 8).astype(int), ((y + 56) / 8).astype(int)
    met = np.zeros((3, 15, 14), bool)
    met[(z >= AHEAD) + (z > 200).astype(int), columns, rows] = True
    skin, ahead = met[:2, :14, :13]
    return float((ahead & ~skin).mean())
