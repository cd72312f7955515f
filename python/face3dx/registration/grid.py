"""The regular x-y grid, inside an ellipse, on which every registered face has its points."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry import blur
from face3dx.registration.settings import Registration

FILL_REACHES = (2.5, 7.0, 20.0)  # mm


class Grid:
    """Points are numbered row by row, from the top and from the viewer's left."""

    def __init__(
        self, spacing: float, half_width: float, half_height: float, centre_height: float
    ) -> None:
        columns, rows = int(half_width / spacing), int(half_height / spacing)
        self._spacing, self._centre = spacing, np.array([0, centre_height])
        self._radii = np.array([half_width, half_height])
        self.x, self.y = np.meshgrid(
            spacing * np.arange(-columns, columns + 1),
            centre_height - spacing * np.arange(-rows, rows + 1),
        )
        self.inside: Array = self.covers(np.dstack([self.x, self.y]))
        self._cells = np.flatnonzero(self.inside)
        self.numbers = self.as_image(np.arange(self.inside.sum()), outside=-1)
        self.mirrored = self.numbers[:, ::-1][self.inside]

    def __len__(self) -> int:
        return len(self.mirrored)

    def covers(self, points: Array) -> Array:
        return lengths_of((points[..., :2] - self._centre) / self._radii) < 1

    def as_image(self, values: Array, outside: float = 0) -> Array:
        image = np.full(self.inside.shape + values.shape[1:], outside, values.dtype)
        image[self.inside] = values
        return image

    def to_pixels(self, points: Array, size: tuple[int, ...]) -> Array:
        """Column, row and z in an image of any size that spans the grid."""
        corner = np.array([self.x[0, 0], self.y[0, 0], 0])
        span = np.array([self.x[-1, -1], self.y[-1, -1], 1]) - corner
        return (points - corner) * (np.array([size[1] - 1, size[0] - 1, 1]) / span)

    @cached_property
    def triangles(self) -> Array:
        return triangles_of(self.numbers)

    def fill(self, values: Array, known: Array) -> Array:
        """(n, channels) values with the unknown ones interpolated, fading to 0 far from any."""
        if known.all():
            return values
        return np.where(known[:, None], values, self._blur(values, known, FILL_REACHES))

    def fill_by_symmetry(self, values: Array, known: Array, signs: Array | float = 1.0) -> Array:
        """As `fill`, but following the other side of the face, bent to meet what is known."""
        if known.all():
            return values
        other_side = self.fill(values, known)[self.mirrored] * signs
        return other_side + self.fill(values - other_side, known)

    def smooth(self, values: Array, reach: float) -> Array:
        """(n, channels) values under a Gaussian with a deviation of `reach` mm."""
        return self._blur(values, np.ones(len(self)), [max(reach, 0.01)])

    def _blur(self, values: Array, weights: Array, reaches: Sequence[float]) -> Array:
        """A weighted mean under Gaussians. Each wider one counts less, so near values prevail."""
        planes = np.zeros((values.shape[1] + 1, self.inside.size), np.float32)
        planes[:-1, self._cells], planes[-1, self._cells] = values.T * weights, weights
        planes = planes.reshape(-1, *self.inside.shape)
        blurred = np.zeros_like(planes)
        for rank, reach in enumerate(reaches):
            blurred += 0.1**rank * blur(planes, reach / self._spacing)
        sums = blurred.reshape(len(planes), -1)[:, self._cells]
        return (sums[:-1] / (sums[-1] + 1e-4)).T


def triangles_of(numbers: Array) -> Array:
    """Two triangles for each cell of an image of point numbers, in which −1 is no point."""
    a, b, c, d = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    triangles = np.concatenate([np.dstack([a, b, c]), np.dstack([a, c, d])]).reshape(-1, 3)
    return triangles[(triangles >= 0).all(axis=1)]


def grid_of(settings: Registration) -> Grid:
    return _shared_grid(
        settings.spacing, settings.half_width, settings.half_height, settings.centre_height
    )


_shared_grid = cache(Grid)
