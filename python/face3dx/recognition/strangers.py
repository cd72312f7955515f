"""Training people whom a model keeps, so that a gallery of a few can tell what chance gives."""

from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array
from face3dx.experts import Expert
from face3dx.registration import Face


def sensor_of(face: Face) -> Array:
    """The noise and the spacing of its scan, in mm."""
    return np.array([face.noise, face.spacing])


SENSOR = Expert("sensor", sensor_of, weight=0)  # never matched; it only has scans described so


@dataclass(frozen=True, eq=False)
class Stranger:
    subject: str
    sensor: Array
    sample: dict[str, Array]  # its templates and pairwise descriptions, by expert
