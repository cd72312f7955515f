"""The face at rest. A small network tells how far an expression has moved the skin, and how sure
that is. `training/expression_network.py` makes it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from face3dx.arrays import Array, lengths_of, unit_vectors
from face3dx.presets.default.chart import (
    CHART,
    NORMAL,
    ON_FACE,
    POINT,
    SAMPLES,
    WEIGHT,
    surfels,
    typical,
)
from face3dx.registration import Face, once_per_face

WEIGHTS_FILE = Path(__file__).with_name("expression.npz")
DEPTH = 12.0  # mm from the typical face, beyond which the network's inputs level off
SENSOR_ERROR = 0.35  # of a surfel, for each millimetre of noise and of spacing
LEAST_ERROR, MOST_ERROR = 0.1, 2.5  # mm, as the network was trained
DAY_TO_DAY = 1.0  # mm by which one face at rest differs from itself


@once_per_face
def at_rest(face: Face) -> Array:
    """Its surfels, moved back along the chart's rays, and weighted by how well that is known."""
    surface = surfels(face).copy()
    seen = surface[..., WEIGHT] > 0
    offsets = lengths_of(surface[..., POINT] - CHART.centre) - typical().radii
    sensor = np.clip([SENSOR_ERROR * face.noise * face.spacing], LEAST_ERROR, MOST_ERROR)
    movement, error = predicted(inputs_of(offsets.take(SAMPLES), seen.take(SAMPLES), sensor))
    shift = CHART.rays * movement[..., None]
    normals = unit_vectors(np.cross(*np.gradient(typical().points - shift, axis=(0, 1))))
    surface[..., POINT] -= shift
    surface[..., NORMAL] = unit_vectors(surface[..., NORMAL] + normals - typical().normals)
    surface[..., WEIGHT] /= 1 + error**2 / (DAY_TO_DAY**2 + sensor**2)  # inverse variance
    return surface * seen[..., None]


def inputs_of(offsets: Array, seen: Array, error: Array) -> Array:
    parts = np.tanh(offsets / DEPTH) * seen, (seen - 1.0) / 4, np.log(error)
    return np.concatenate(parts, axis=-1, dtype=np.float32)


def predicted(inputs: Array) -> Array:
    """Two images in millimetres: the movement outwards, and its mean absolute error."""
    weights = _weights()

    def layer(name: str, x: Array) -> Array:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    hidden = layer("first", inputs).clip(0)
    hidden += layer("third", layer("second", hidden).clip(0))
    images = np.zeros((2, *ON_FACE.shape), np.float32)
    movement, log_error = layer("out", layer("code", hidden)).reshape(2, -1)
    images[:, ON_FACE] = movement, np.exp(log_error)
    return images


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS_FILE) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}
