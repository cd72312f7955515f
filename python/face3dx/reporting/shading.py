"""Points as a lit surface."""

import numpy as np
from matplotlib.axes import Axes

from face3dx.arrays import Array, unit_vectors
from face3dx.geometry import KDTree, Raster
from face3dx.registration.correspondence import has_color

LIGHT = unit_vectors(np.array([-0.4, 0.5, 1.0]))
CLAY = np.array([0.86, 0.84, 0.8])
PIXELS = 320
MOST_POINTS = 200_000


def draw_surface(
    axes: Axes, points: Array, colors: Array | None = None, noise: float = 0.0
) -> None:
    """As seen from +z, with y up. The axes keep the points' own coordinates."""
    some = slice(None, None, len(points) // MOST_POINTS + 1)
    points, colors = points[some], None if colors is None else colors[some]
    low, high = np.percentile(points[:, :2], (0.05, 99.95), axis=0) if len(points) else np.eye(2)
    middle, width = (low + high) / 2, 1.05 * (high - low).max()
    if len(points) > 6 and width > 0:
        raster = Raster(step=width / PIXELS, rows=PIXELS, columns=PIXELS)
        image = _shaded(raster, points - (*middle, 0), colors, noise)
        left, bottom = middle - width / 2
        axes.imshow(image, extent=(left, left + width, bottom, bottom + width))


def _shaded(raster: Raster, points: Array, colors: Array | None, noise: float) -> Array:
    """An RGBA image."""
    sixth = KDTree(points).query(points[:: len(points) // 300 + 1], k=7, n_jobs=1)[0][:, -1]
    spacing = max(float(np.median(sixth)) / 1.5, raster.step)
    near = raster.in_front(points, 2 * spacing, 6 * spacing + 4 * noise)
    points, colors = points[near], None if colors is None else colors[near]

    def smooth(places: Array, values: Array, sigma: float) -> tuple[Array, Array]:
        sums = raster.blur(raster.splat(places, values), sigma)
        return sums[:-1] / (sums[-1] + 1e-9), sums[-1] * (spacing / raster.step) ** 2

    (depth,), _ = smooth(points, points[:, 2] - np.median(points[:, 2]), spacing + 1.5 * noise)
    down, across = np.gradient(depth, raster.step)
    light = (unit_vectors(np.dstack([-across, down, np.ones(depth.shape)])) @ LIGHT).clip(0, 1)
    bytes_ = np.zeros((len(points), 3), np.uint8) if colors is None else colors
    planes, density = smooth(points, np.vstack([bytes_.T / 255, has_color(bytes_)]), 0.6 * spacing)
    # Black points have no colour, so they show the clay.
    painted = np.moveaxis(planes[:3], 0, 2) * (0.65 + 0.4 * light[..., None])
    bare = ((1 - planes[3]) * (0.15 + 0.85 * light))[..., None] * CLAY
    return np.dstack([painted + bare, 5 * density - 0.5]).clip(0, 1)
