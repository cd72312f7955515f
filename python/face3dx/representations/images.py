"""The face seen from the front, as images of a fixed size."""

from functools import lru_cache

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import rasterize
from face3dx.registration import Face, once_per_face

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
FADE = 0.4  # of the way from the outline to the middle
BLEND = 40.0  # mm


@once_per_face
def depth_image(face: Face) -> Array:
    """The face from the front, as an image of its depth.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (rows, columns) array
        z in millimetres. Around the face, it is that of the average face.
    """
    return _draw(face, face.points[:, 2], face.average.depth_image)


def windowed_depth(face: Face) -> Array:
    """The depth less the average face's, fading to 0 at the outline, where the cheeks fall away.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (rows, columns) array
        In millimetres.
    """
    return (depth_image(face) - face.average.depth_image) * _window(
        *face.average.settings.image_size
    )


@lru_cache(maxsize=4)
def _window(rows: int, columns: int) -> Array:
    outwards = np.hypot(np.linspace(-1, 1, rows)[:, None], np.linspace(-1, 1, columns))
    return (np.sin(np.pi / 2 * np.clip((1 - outwards) / FADE, 0, 1)) ** 2).astype(np.float32)


@once_per_face
def texture_image(face: Face) -> Array | None:
    """Grey levels from 0 to 1, with their histogram equalised. Around the face, it is 0.5.

    Each half of the face has its own histogram, blended across the middle. Under even light
    that is the same as one for both; under light from a side, it is much less disturbed.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (rows, columns) array or None
        None without colour.
    """
    if face.colors is None:
        return None
    grey = np.rint(face.colors @ LUMA).astype(int)
    rightwards = np.clip(0.5 + face.average.points[:, 0] / BLEND, 0, 1)
    equalised = np.zeros(len(grey))
    for side in (rightwards, 1 - rightwards):
        shares = np.bincount(grey, side) / side.sum()
        equalised += side * (np.cumsum(shares) - shares / 2)[grey]
    return _draw(face, equalised, np.full(face.average.settings.image_size, 0.5))


def _draw(face: Face, values: Array, background: Array) -> Array:
    grid = face.average.grid
    pixels = grid.to_pixels(face.points, background.shape)
    return rasterize(pixels, grid.triangles, values, background)
