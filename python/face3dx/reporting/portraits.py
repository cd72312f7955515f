"""A registered face as a picture, and a map of where two faces differ."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.geometry import KDTree, apply_pose, fit_patches, procrustes, rasterize
from face3dx.registration import AverageFace, Face
from face3dx.reporting.shading import CLAY, LIGHT
from face3dx.reporting.style import axes_or_current, literal

PIXELS_PER_MM = 1.6
LIGHT_REACH = 6.0  # mm over which the surface is smoothed for shading
UNSEEN = (0.8, 0.8, 0.8)
WIDEST_GAP = 5.0  # mm, at the ends of the colour scale
GAP_COLORS = colormaps["RdBu_r"].with_extremes(bad=UNSEEN)


def plot_face(face: Face, ax: Axes | None = None) -> Axes:
    """Draw a face from the front, lit from the upper left. What was not seen is faint.

    Parameters
    ----------
    face : Face
        From `register`.
    ax : matplotlib Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib Axes
    """
    reach = max(LIGHT_REACH, 3 * face.average.settings.spacing)
    normals = fit_patches(
        KDTree(face.points), face.points, reach, face.average.normals, n_jobs=1
    ).normals
    light = (np.nan_to_num(normals) @ LIGHT).clip(0, 1)[:, None]
    colors = (
        (0.15 + 0.85 * light) * CLAY
        if face.colors is None
        else (0.65 + 0.45 * light) * face.colors / 255
    )
    colors = np.where(face.seen[:, None], colors, 0.3 * colors + 0.7)
    return _show(face.average, face.points, colors.clip(0, 1), ax)


def plot_difference(first: Face, second: Face, ax: Axes | None = None) -> Axes:
    """Draw where one face stands out from another in red, and where it lies behind in blue.

    The colours span ±5 mm. Grey is what one of the scans did not see.

    Parameters
    ----------
    first, second : Face
        Registered with one model.
    ax : matplotlib Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib Axes
    """
    gaps = np.ma.masked_invalid(gaps_between(first, second))
    colors = GAP_COLORS(0.5 + gaps / (2 * WIDEST_GAP))[:, :3]
    return _show(first.average, first.average.points, colors, ax)


def comparison_figure(first: Face, second: Face, title: str = "") -> Figure:
    """Draw both faces and where they differ, in millimetres, as `compare --picture` does.

    Parameters
    ----------
    first, second : Face
        Registered with one model.
    title : str
        Over the whole figure.

    Returns
    -------
    matplotlib Figure
    """
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    *panels, both = figure.subplots(1, 3)
    for axes, face, letter in zip(panels, (first, second), "AB", strict=True):
        name = f": {literal(Path(face.name).name)}" if face.name else ""
        plot_face(face, axes).set_title(letter + name)
    plot_difference(first, second, both).set_title("Where they differ")
    scale = ScalarMappable(Normalize(-WIDEST_GAP, WIDEST_GAP), GAP_COLORS)
    figure.colorbar(scale, ax=both, label="A in front of B (mm); grey is not seen", extend="both")
    figure.suptitle(title, parse_math=False)
    return figure


def gaps_between(first: Face, second: Face) -> Array:
    """Millimetres along the average face's normals, after a rigid fit; NaN where not both seen."""
    if not np.array_equal(first.average.points, second.average.points):
        raise InputError("the two faces must be registered with the same model")
    both = first.seen & second.seen
    if both.sum() < 0.02 * len(both):  # too little to fit on
        return np.full(len(both), np.nan)
    moved = apply_pose(procrustes(first.points[both], second.points[both]), first.points)
    return np.where(both, ((moved - second.points) * first.average.normals).sum(axis=1), np.nan)


def _show(average: AverageFace, points: Array, colors: Array, ax: Axes | None) -> Axes:
    grid, ax = average.grid, axes_or_current(ax)
    size = round(np.ptp(grid.y) * PIXELS_PER_MM), round(np.ptp(grid.x) * PIXELS_PER_MM)
    pixels = grid.to_pixels(points, size)
    channels = [rasterize(pixels, grid.triangles, values, np.ones(size)) for values in colors.T]
    image = ax.imshow(np.dstack(channels).clip(0, 1), interpolation="bilinear")
    # Just inside the outline, which is as jagged as the grid.
    width, height = np.flip(size) - 3 * average.settings.spacing * PIXELS_PER_MM
    middle = (size[1] - 1) / 2, (size[0] - 1) / 2
    image.set_clip_path(Ellipse(middle, width, height, transform=ax.transData))
    ax.set_axis_off()
    return ax
