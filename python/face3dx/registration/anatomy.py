"""A head made from a few dozen proportions: where the search for a face starts.

Millimetres, with the nose tip at the origin, +x to the viewer's right, +y up and +z forward.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry.splines import pchip

INSIDE_THE_HEAD = np.array([0, 0, -110.0])  # normals point away from here
MIRROR = np.array([-1, 1, 1], np.float32)
OTHER_SIDE = [3, 2, 1, 0, 4, 6, 5]  # of each landmark


@dataclass(frozen=True, eq=False)
class Anatomy:
    sections: Array  # across the head: y, half width, front z, side z, squareness
    nose: Array  # along the ridge: y, rise, width
    bumps: Array  # mirrored: x, y, width, height, rise
    landmarks: Array  # in the order of LANDMARKS

    def heights(self, x: Array, y: Array) -> Array:
        """The z of the face; beyond its outline, that of the side of the head."""
        half_width, front, side, squareness = _along_y(self.sections, y)
        roundness = np.sqrt(1 - np.minimum(np.abs(x) / half_width, 1) ** squareness)
        rise, width = _along_y(self.nose, y)
        z = side + (front - side) * roundness + rise * _bell(x / width)
        return z + bumps_at(self.bumps, x, y)

    def surface(self, step: float) -> Array:
        """A (rows, columns, 3) sheet from chin to crown and ear to ear, about `step` apart."""
        y = np.arange(self.sections[0, 0], self.sections[-1, 0], step)[:, None]
        x = _along_y(self.sections, y)[0] * np.sin(np.linspace(-1.5, 1.5, round(300 / step)))
        return np.dstack([x, np.broadcast_to(y, x.shape), self.heights(x, y)])


def bumps_at(bumps: Array, x: Array, y: Array) -> Array:
    total = np.zeros(np.broadcast_shapes(x.shape, y.shape))
    for centre_x, centre_y, width, height, rise in bumps:
        total += rise * _bell((np.abs(x) - centre_x) / width) * _bell((y - centre_y) / height)
    return total


def _along_y(table: Array, y: Array) -> Array:
    return np.moveaxis(pchip(table[:, 0], table[:, 1:], y), -1, 0)


def _bell(at: Array) -> Array:
    return np.exp(-0.5 * at**2)


TYPICAL = Anatomy(
    sections=np.array(
        [
            (-84, 14, -35, -42, 2.0),  # under the chin
            (-75, 34, -24, -63, 1.9),
            (-55, 57, -22, -88, 1.8),  # jaw
            (-25, 67, -24, -95, 2.3),
            (15, 76, -32, -116, 3.7),  # cheekbones
            (55, 78, -24, -140, 2.8),  # brow
            (95, 70, -37, -126, 2.1),
            (125, 47, -65, -126, 1.9),  # crown
        ]
    ),
    nose=np.array([(-17, 0, 9), (-8, 23, 8), (0, 30, 10), (15, 25, 10), (33, 10, 7), (55, 0, 8.0)]),
    bumps=np.array(
        [
            (12, -3, 4, 4, 8),  # wings of the nose
            (27, 30, 20, 9, -11),  # eye sockets
            (33, 29, 7, 7, 8),  # eyes
            (0, -28, 14, 9, 12),  # upper lip
            (0, -46, 14, 4, 7),  # lower lip
            (0, -72, 14, 8, 3.0),  # chin
        ]
    ),
    landmarks=np.array(
        [
            (-44, 31.5, -44),
            (-18.5, 29, -38),
            (18.5, 29, -38),
            (44, 31.5, -44),
            (0, 0, 0),
            (-25, -38.5, -29),
            (25, -38.5, -29.0),
        ]
    ),
)


@cache
def typical_sheet() -> Array:
    """Fine enough for the finder, the face network and the chart."""
    return TYPICAL.surface(1.5)


# How much of the light the brows, irises and lips take away.
MARKINGS = np.array([(31, 47, 14, 3, 0.6), (32, 30, 4, 3, 0.8), (0, -38, 16, 5, 0.3)])
