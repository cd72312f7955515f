"""Simple surfaces, in millimetres."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from face3dx.geometry import triangles_of


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    triangles: np.ndarray
    skin: np.ndarray  # for each vertex: 1 on a face's own outer surface, else 0

    def moved(self, rotation, shift=0):
        return replace(self, vertices=self.vertices @ rotation.T + shift)


def joined(meshes):
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    return Mesh(
        np.vstack([mesh.vertices for mesh in meshes]),
        np.vstack([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.hstack([mesh.skin for mesh in meshes]),
    )


def sheet(points, kept=True):
    """From a (rows, columns, 3) image of points."""
    numbers = np.arange(points[..., 0].size).reshape(points.shape[:2])
    triangles = triangles_of(np.where(kept, numbers, -1))
    return Mesh(points.reshape(-1, 3), triangles, np.zeros(numbers.size))


def turned(heights, radii, squash=1.0):
    """A solid of revolution about y."""
    angles = np.linspace(0, 2 * np.pi, max(12, min(48, len(heights))))
    x, z = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles)) * squash
    return sheet(np.dstack([x, np.broadcast_to(heights[:, None], x.shape), z]))


def ellipsoid(radii, squareness=2.0, steps=20):
    angles = np.linspace(0, np.pi, steps)
    ball = turned(np.cos(angles), np.sin(angles))
    lengths = np.linalg.norm(ball.vertices, squareness, axis=1, keepdims=True)
    return replace(ball, vertices=ball.vertices / lengths * radii)


def rotation(rng, degrees):
    """With these deviations about x, y and z."""
    return Rotation.from_rotvec(rng.normal(0, degrees, 3), degrees=True).as_matrix()


def between(rng, low, high, size=None):
    """Uniform in the logarithm."""
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def waves(rng, points, wavelength, count=8):
    """A smooth random field of unit variance."""
    frequencies = rng.normal(0, 3.6 / wavelength, (count, points.shape[-1])).T
    phases = (points @ frequencies + rng.uniform(0, 2 * np.pi, count)).astype(np.float32)
    return np.sin(phases).sum(axis=-1) * (2 / count) ** 0.5


def folds(rng, places):
    """The heights of cloth: swells, and creases that run mostly one way."""
    heights = np.zeros(places.shape[:-1])
    for _ in range(rng.integers(2, 5)):
        wavelength = between(rng, 20, 260)
        stretch = rotation(rng, (0, 0, 90))[:2, :2] * (1, between(rng, 0.2, 1))
        field = waves(rng, places @ stretch, wavelength, rng.integers(4, 14))
        creased = rng.choice([-1.5, 1.5]) * np.abs(field) if rng.random() < 0.5 else field
        heights += wavelength * between(rng, 0.01, 0.09) * (creased - creased.mean())
    return heights
