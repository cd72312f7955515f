"""The face in a colour image that is finer than the depth."""

from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry.raster import interpolated
from face3dx.scans import DepthScan, Scan

FINEST = 1.0  # mm; finer pixels are averaged


@dataclass(frozen=True, eq=False)
class Photo:
    image: Array  # (rows, columns, 3) bytes; black where there is no colour
    projection: Array  # 3×4, from the scan's frame to a column and a row

    def colors_at(self, points: Array) -> tuple[Array, Array]:
        """(3, n), of points in the scan's frame; and from 0 to 1, whether there is a colour."""
        column, row, depth = self.projection[:, :3] @ points.T + self.projection[:, 3:]
        planes = np.array([*np.moveaxis(self.image, 2, 0), self.image.any(axis=2)])
        sums = interpolated(planes, column / depth, row / depth)
        return sums[:3] / np.maximum(sums[3], 1e-6), sums[3]


def photo_of(scan: Scan, points: Array) -> Photo | None:
    """Around these of the scan's points; None if their own colours tell as much."""
    if not isinstance(scan, DepthScan) or scan.image is None:
        return None
    centre = points.mean(axis=0)
    pixel = 1 / lengths_of(np.subtract(*scan.to_image(centre + np.array([(1, 0, 0), (0, 0, 0)]))))
    if max(pixel, FINEST) > 0.8 * centre[2] / scan.intrinsics.fx:
        return None
    from PIL import Image

    pixels, size = scan.to_image(points) + 0.5, scan.image.shape[1::-1]
    low, high = (np.clip(edge(pixels, axis=0), 0, size) for edge in (np.min, np.max))
    shape = np.rint((high - low) * min(1.0, float(pixel) / FINEST)).astype(int)
    if shape.min() < 2:
        return None
    (left, top), (right, bottom) = low.astype(int), np.ceil(high).astype(int)
    part = scan.image[top:bottom, left:right]
    # As transparency, black is kept out of its neighbours' means.
    image = Image.fromarray(np.dstack([part, 255 * part.any(axis=2).astype(np.uint8)]))
    rgba = np.asarray(image.resize(tuple(shape), box=(*low - (left, top), *high - (left, top))))
    places = (pixels - low) * shape / (high - low) - 0.5
    return Photo(rgba[..., :3] * (rgba[..., 3:] > 127), _fitted_camera(points, places))


def _fitted_camera(points: Array, pixels: Array) -> Array:
    """By the direct linear transform. Over one face, a lens's distortion is as good as linear."""
    centre = points.mean(axis=0)
    moved = np.c_[points - centre, np.ones(len(points))]
    rows = np.zeros((2, len(points), 11))
    rows[0, :, :4], rows[1, :, 4:8], rows[:, :, 8:] = (
        moved,
        moved,
        -pixels.T[..., None] * moved[:, :3],
    )
    camera = np.append(np.linalg.lstsq(rows.reshape(-1, 11), pixels.T.ravel())[0], 1).reshape(3, 4)
    camera[:, 3] -= camera[:, :3] @ centre
    return camera
