"""The usual work: 16,560 points of an average face against a 45,000-point scan of a person."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from face3dx.demo import Person
from face3dx.registration.grid import triangles_of

FACE_POINTS, SCAN_POINTS = 16_560, 45_000


def _nearest_the_nose(points, count):
    """That many points, still in scan order."""
    return points[np.sort(np.argsort(np.hypot(points[:, 0], points[:, 1]))[:count])]


def _sheet(person, step):
    x, y = np.meshgrid(np.arange(-70, 70, step), np.arange(110, -76, -step))
    return np.dstack([x, y, person.anatomy.heights(x, y)])


@cache
def face(scale=1.0):
    sheet = _sheet(Person(1), 0.95 / scale**0.5).reshape(-1, 3)
    return _nearest_the_nose(sheet, round(FACE_POINTS * scale))


@cache
def scan(scale=1.0):
    """Another person than the face, with a laser scanner's noise."""
    sheet = _sheet(Person(2), 0.75 / scale**0.5).reshape(-1, 3)
    points = _nearest_the_nose(sheet, round(SCAN_POINTS * scale))
    return points + np.random.default_rng(0).normal(0, (0.05, 0.05, 0.3), points.shape)


def misplaced(points):
    """Off by some 5 degrees and 4 mm, as after a rough alignment."""
    return Rotation.from_euler("xyz", [3, -3, 2], degrees=True).apply(points) + np.array([2, -3, 1])


@cache
def ball(scale=1.0, radius=80.0):
    """A cap of a sphere as a mesh, 1 mm apart at the usual size, whose curvature is known."""
    side = round((FACE_POINTS * scale) ** 0.5)
    x, y = np.meshgrid(np.linspace(-0.8, 0.8, side), np.linspace(0.8, -0.8, side))
    points = np.dstack([x, y, np.ones_like(x)]).reshape(-1, 3)
    points *= radius / np.linalg.norm(points, axis=1, keepdims=True)
    return points, triangles_of(np.arange(side * side).reshape(side, side))


def shell(cells):
    """The voxels that a face occupies."""
    points = face()
    occupied = np.zeros((cells,) * 3, bool)
    occupied[tuple((cells * ((points - points.mean(0)) / 192 + 0.5)).astype(int).T)] = True
    return occupied


def templates(rows, shape, seed):
    """Rows that differ little from a common mean, as faces do."""
    mean = np.random.default_rng(0).standard_normal(shape, np.float32)
    return mean + 0.2 * np.random.default_rng(seed).standard_normal((rows, *shape), np.float32)
