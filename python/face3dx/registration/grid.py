"""The regular x-y grid, inside an ellipse, on which every registered face has its points."""

from functools import cache, cached_property

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import apply_pose, blur, selected, triangles_of
from face3dx.registration.lattice import Lattice
from face3dx.registration.settings import Registration

FILL_REACHES = (2.5, 7.0, 20.0)  # mm
FINEST_DETAIL = 2.0  # mm; what is fitted or filled in is smooth at this scale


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
        x, y = ((points[..., i] - self._centre[i]) / self._radii[i] for i in range(2))
        return np.sqrt(x * x + y * y) < 1

    def as_image(self, values: Array, outside: float = 0) -> Array:
        image = np.full(self.inside.shape + values.shape[1:], outside, values.dtype)
        image[self.inside] = values
        return image

    def to_pixels(self, points: Array, size: tuple[int, ...]) -> Array:
        """Column, row and z in an image of any size that spans the grid."""
        corner = np.array([self.x[0, 0], self.y[0, 0], 0])
        span = np.array([self.x[-1, -1], self.y[-1, -1], 1]) - corner
        stretch = np.diag([*np.array([size[1] - 1, size[0] - 1, 1]) / span, 1])
        stretch[:3, 3] = -stretch[:3, :3] @ corner
        return apply_pose(stretch, points)

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice(self.inside, max(1, int(FINEST_DETAIL / self._spacing)))

    @cached_property
    def triangles(self) -> Array:
        return triangles_of(self.numbers)

    def fill(self, values: Array, known: Array) -> Array:
        """(n, channels) values with the unknown ones interpolated, fading to 0 far from any."""
        if known.all():
            return values
        raster, places = self.lattice.raster, self.lattice.places
        sums = raster.splat(selected(places, known), values.T.compress(known, axis=1))
        # Each wider Gaussian counts less, so that near values prevail.
        blurred = np.sum(
            [
                0.1**rank * raster.blur(sums, reach / self._spacing)
                for rank, reach in enumerate(FILL_REACHES)
            ],
            axis=0,
        )
        means = blurred[:-1] / (blurred[-1] + 1e-4 * raster.step**2)
        filled, gaps = values.copy(), np.flatnonzero(~known)
        filled[gaps] = raster.sample(means, places.take(gaps, axis=0)).T
        return filled

    def fill_by_symmetry(self, values: Array, known: Array, signs: Array | float = 1.0) -> Array:
        """As `fill`, but following the other side of the face, bent to meet what is known."""
        if known.all():
            return values
        other_side = self.fill(values, known).take(self.mirrored, axis=0) * signs
        return other_side + self.fill(values - other_side, known)

    def smooth(self, values: Array, reach: float, known: Array | None = None) -> Array:
        """(n, channels) values under a Gaussian with a deviation of `reach` mm."""
        weights = np.ones(len(self), bool) if known is None else known
        planes = np.zeros((values.shape[1] + 1, *self.inside.shape), np.float32)
        for plane, row in zip(planes, [*values.T, 1], strict=True):
            plane[self.inside] = row * weights
        sums = blur(planes, max(reach / self._spacing, 0.01)).reshape(len(planes), -1)
        sums = sums.take(self._cells, axis=1)
        return (sums[:-1] / (sums[-1] + 1e-4)).T


def grid_of(settings: Registration) -> Grid:
    return _shared_grid(
        settings.spacing, settings.half_width, settings.half_height, settings.centre_height
    )


_shared_grid = cache(Grid)
