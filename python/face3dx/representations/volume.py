"""The face as a volume of distances to its surface."""

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import distance_transform
from face3dx.registration import Face, once_per_face

CELLS = 64
BOX = 192.0  # mm, the same for every face


@once_per_face
def voxels(face: Face) -> Array:
    """The Manhattan distance, in cells, to the nearest cell with a point of the face in it.

    The axes are x, y and z, and the box is centred on the mean of the points.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (64, 64, 64) array
    """
    rows = face.points.T.astype(np.float64, order="C")
    centred = rows - rows.mean(axis=1, keepdims=True)
    cells = np.floor(CELLS * (centred / BOX + 0.5)).astype(int).clip(0, CELLS - 1)
    occupied = np.zeros((CELLS,) * 3, bool)
    occupied[tuple(cells)] = True
    return distance_transform(occupied, n_jobs=1)
