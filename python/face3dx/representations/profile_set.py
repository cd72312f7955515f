"""Seven vertical profiles (2005, section 2.2)."""

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.registration import Face
from face3dx.representations.images import depth_image

PROFILES, SAMPLES = 7, 1557
NOSE_REACH, TIP_DEPTH = 15.0, 2.0  # mm around the average tip, and behind the highest point


def profiles(face: Face) -> Array:
    """Depths from a spline, along equally spaced profiles that are centred on the nose tip.

    The average face is symmetric, so the main axis of its nose is exactly vertical.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (1557,) array
        In millimetres, along seven profiles.
    """
    from scipy.ndimage import map_coordinates

    settings, image = face.average.settings, depth_image(face)
    across = np.linspace(-1, 1, PROFILES + 2)[1:-1]
    heights = np.sqrt(1 - across**2)
    counts = np.diff(np.rint(SAMPLES * np.cumsum(heights) / heights.sum()), prepend=0).astype(int)
    x = settings.half_width * np.repeat(across, counts)
    # Short of the outline, so that a nose off the centre leaves the ends on the face.
    y = np.concatenate([np.linspace(h, -h, n) for h, n in zip(heights, counts, strict=True)])
    y = 0.9 * settings.half_height * y + settings.centre_height
    places = np.c_[x, y, np.zeros(SAMPLES)] + _nose_tip(face)
    columns, rows, _ = face.average.grid.to_pixels(places, image.shape).T
    return map_coordinates(image, [rows, columns], order=3, mode="nearest")


def _nose_tip(face: Face) -> Array:
    nose = face.points[lengths_of(face.average.points[:, :2]) < NOSE_REACH]
    return np.average(
        nose, axis=0, weights=np.maximum(nose[:, 2] - nose[:, 2].max() + TIP_DEPTH, 0)
    )
