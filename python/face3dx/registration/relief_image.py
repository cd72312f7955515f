"""What the face network sees: the outer surface around a supposed face, unrolled."""

from functools import cache

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry import Chart, dilated, eroded, in_unit_ball, selected, voxel_means
from face3dx.registration.anatomy import typical_sheet

CHART = Chart(centre=(0, 5, -105), radius=85, step=3.0, rows=64, columns=80)
FEATURES = lengths_of((CHART.places - (0, -8)) / (75, 52)) < 1  # from the brows to the chin
# An ellipsoid around the face with room for a rough pose, in millimetres.
CENTRE, RADII = np.array([0.0, 4, -45]), np.array([98.0, 112, 90])
TO_UNIT_BALL = np.vstack([np.c_[np.eye(3), -CENTRE] / RADII[:, None], (0, 0, 0, 1)])
THINNING, LAYER = 2.0, 8.0  # mm; the second is how thick the outer layer may be
# In millimetres: each band's sigma and the relief that nearly fills it. Then the same for heights.
BANDS, HEIGHT = ((3.5, 1.0), (12.0, 5.0)), 20.0


def around_the_face(points: Array) -> Array:
    return in_unit_ball(TO_UNIT_BALL, points)


def outer_surface(points: Array) -> tuple[Array, Array]:
    """Its distance from the chart's centre along each ray, and how many points fell there."""
    places, radii = CHART.project(voxel_means(points, THINNING))
    inside = np.logical_and(*(np.abs(places) < -CHART.places[-1, 0]).T)
    places, radii = places.T.compress(inside, axis=1).T, radii[inside]
    cells, outermost = CHART.cells_at(places), np.zeros(FEATURES.shape)
    np.maximum.at(outermost.ravel(), cells, radii)
    # Sparse points leave cells through which an inner layer shows.
    outermost = eroded(dilated(outermost))
    outer = radii > outermost.take(cells) - LAYER
    sums, counts = CHART.splat(selected(places, outer), radii[outer])
    return CHART.filled(sums / np.maximum(counts, 1e-6), counts), counts


@cache
def typical_radii() -> Array:
    return outer_surface(typical_sheet().reshape(-1, 3))[0]


def relief_image(radii: Array, counts: Array) -> Array:
    """(rows, columns, 4), from −1 to 1: two bands of relief, the height, and what was seen."""
    seen = np.tanh(3 * counts)
    planes = [(radii - typical_radii()) / HEIGHT]
    for sigma, scale in BANDS:
        smooth = CHART.blur(radii * seen, sigma) / (CHART.blur(seen, sigma) + 1e-6)
        planes.append((radii - smooth) / scale)
    return np.dstack([*np.tanh(planes) * seen, seen]).astype(np.float32)
