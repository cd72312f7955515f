"""Operations on regular grids: distance transforms, rasterising and filters."""

import numpy as np
from numpy.typing import ArrayLike

from face3dx import _core
from face3dx.arrays import Array, as_choice, as_numbers
from face3dx.errors import InputError
from face3dx.geometry.points import as_points
from face3dx.threads import thread_count

LONGEST_AXIS = 2**24  # single precision counts exactly up to here


def distance_transform(
    occupied: ArrayLike, metric: str = "manhattan", n_jobs: int | None = -1
) -> Array:
    """For each cell of a grid, find the distance to the nearest occupied one.

    Parameters
    ----------
    occupied : array of bool
        With any number of axes.
    metric : "manhattan" or "euclidean"
        Steps along the axes, or the straight line.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    float32 array
        In cells, and infinity if no cell is occupied.
    """
    metric = as_choice(metric, "metric", ("manhattan", "euclidean"))
    if isinstance(occupied, np.ndarray) and occupied.flags.fnc:
        return distance_transform(occupied.T, metric, n_jobs).T
    grid = as_numbers(occupied, "occupied", None)
    if grid.dtype.kind == "f" and np.isnan(grid).any():
        raise InputError("occupied holds NaN")
    if not grid.ndim or max(grid.shape) > LONGEST_AXIS:
        raise InputError(f"occupied must be a grid with axes of at most {LONGEST_AXIS} cells")
    if not grid.size:
        return np.empty(grid.shape, np.float32)
    cells = np.atleast_1d(grid.astype(bool, copy=False).squeeze())
    # The core fills its vectors along the last axis, so that one must not be very short.
    last = -1 if cells.shape[-1] >= 8 else int(np.argmax(cells.shape))
    cells = cells.swapaxes(last, -1)
    distances = _core.distance_transform(cells, metric == "euclidean", thread_count(n_jobs))
    return distances.swapaxes(last, -1).reshape(grid.shape)


def triangles_of(numbers: Array) -> Array:
    """Two triangles for each cell of an image of point numbers, in which −1 is no point."""
    a, b, c, d = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    triangles = np.concatenate([np.dstack([a, b, c]), np.dstack([a, c, d])]).reshape(-1, 3)
    return triangles[(triangles >= 0).all(axis=1)]


def rasterize(vertices: ArrayLike, triangles: Array, values: Array, background: Array) -> Array:
    """Interpolate `values` over the triangles that are nearest in z, on a copy of `background`.

    A vertex's x is a column of the image, and its y a row.
    """
    vertices = as_points(vertices, "vertices")
    image = np.array(background, np.float32, order="C")
    _core.rasterize(vertices, triangles, values, image)
    return image


def blur(images: Array, deviation: float) -> Array:
    """A Gaussian over the last two axes, in cells, with 0 beyond the edges. It gives float32."""
    return _core.blur(images.reshape(-1, *images.shape[-2:]), deviation).reshape(images.shape)


def dilated(image: Array) -> Array:
    """The largest of each 3×3 cells."""
    for _ in range(2):
        wider = image.copy()
        np.maximum(wider[1:], image[:-1], out=wider[1:])
        np.maximum(wider[:-1], image[1:], out=wider[:-1])
        image = wider.T.copy()
    return image


def eroded(image: Array) -> Array:
    return -dilated(-image)
