"""The unrolled face's shape as short vectors, for the first stage."""

from functools import cache

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.presets.default.chart import CHART, SAMPLES, above_typical
from face3dx.presets.default.expression import at_rest
from face3dx.presets.default.variation import subspace_residual
from face3dx.registration import Face, once_per_face

FURTHEST_RELIEF = 14.0  # mm from the typical face; beyond it lie hands and hair
GENTLE = 0.15  # a slope beyond this, as at a hand or an open mouth, counts little more
DETAIL = 1.0  # mm, at which the fine relief counts most


@once_per_face
def relief(face: Face) -> Array:
    """An image of how far the surface stands above the typical face, in millimetres.

    It is the mean of both sides of the face, so it hardly changes when one of them is hidden.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (rows, columns) array
    """
    above, weights = above_typical(at_rest(face))
    return CHART.symmetric(above, weights * (np.abs(above) < FURTHEST_RELIEF))


def heights(face: Face) -> Array:
    """How far each sample of the chart stands above the typical face; 0 where it was not seen.

    Parameters
    ----------
    face : Face
        From `register`.

    Returns
    -------
    (samples,) array
        In millimetres.
    """
    return above_typical(at_rest(face))[0].take(SAMPLES)


def fine_relief(face: Face) -> Array:
    """What no pose or expression explains of the heights, with outliers faded out."""
    residual = subspace_residual(heights(face)[None])[0] / DETAIL
    return residual / (1 + residual**2)


def face_slopes(face: Face) -> Array:
    return _slopes_within(face, centre=-3, radii=(105, 78))


def nose_slopes(face: Face) -> Array:
    return _slopes_within(face, centre=12, radii=(45, 42))


def _slopes_within(face: Face, centre: float, radii: tuple[float, float]) -> Array:
    """Of the relief, at every second cell of one half of an ellipse."""
    slopes = _slopes(face)[:, _ellipse(centre, radii)]
    return slopes / np.sqrt((slopes**2).sum(axis=0) + GENTLE**2)


@once_per_face
def _slopes(face: Face) -> Array:
    return np.array(np.gradient(CHART.blur(relief(face), 2.0), CHART.step))[:, ::2, ::2]


@cache
def _ellipse(centre: float, radii: tuple[float, float]) -> Array:
    places = CHART.places[::2, ::2]
    return (lengths_of((places - (0, centre)) / radii) < 1) & (places[..., 0] >= 0)
