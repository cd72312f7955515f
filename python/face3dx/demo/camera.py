"""A simulated depth camera."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from face3dx.arrays import Array, unit_vectors
from face3dx.demo.people import Person
from face3dx.geometry import rasterize, triangles_of
from face3dx.scans import LANDMARKS, Intrinsics, Scan

DISTANCE, VIEW = 700.0, 280.0  # mm to the nose, and across the picture there
LIGHT = (0, -0.3, -1)  # the direction to it


@dataclass(frozen=True)
class Head:
    """A person before the camera.

    Attributes
    ----------
    person : Person
    place : (float, float, float)
        Of the nose, were it not turned: millimetres right, down and away.
    turn : (float, float, float)
        Yaw, pitch and roll in degrees.
    expression : "neutral", "smile", "surprise" or "pout"
    """

    person: Person
    place: tuple[float, float, float]
    turn: tuple[float, float, float] = (0, 0, 0)
    expression: str = "neutral"

    @property
    def landmarks(self) -> Array:
        return self.placed(_shape(self.person, self.expression)[2])

    def placed(self, points: Array) -> Array:
        """From the face's frame to the camera's, whose y is down and z forward."""
        rotation = Rotation.from_euler("yxz", self.turn, degrees=True).as_matrix().T * (1, -1, -1)
        return points @ rotation + (self.place - (0, 0, -50) @ rotation + (0, 0, 50))

    def seen_by(
        self, camera: Intrinsics, shape: tuple[int, int], light: ArrayLike = LIGHT
    ) -> tuple[Array, Array]:
        """Exact images of depth and colour, which are 0 around the head."""
        sheet, skin, _ = _shape(self.person, self.expression)
        sheet = self.placed(sheet)
        normals = unit_vectors(np.cross(np.gradient(sheet, axis=1), np.gradient(sheet, axis=0)))
        lit = np.clip(normals @ unit_vectors(np.asarray(light)), 0, 1)
        shaded = (skin * (0.55 + 0.45 * lit)[..., None]).reshape(-1, 3)
        points = sheet.reshape(-1, 3)
        pixels = np.c_[camera.project(points), -points[:, 2]]
        triangles = triangles_of(np.arange(len(points)).reshape(sheet.shape[:2]))
        depth, *channels = (
            rasterize(pixels, triangles, values, np.zeros(shape))
            for values in (points[:, 2], *shaded.T)
        )
        return depth, np.dstack(channels)


_shape = lru_cache(maxsize=4)(Person.head)


@dataclass(frozen=True, eq=False)
class Shot:
    """What the simulated camera saw of one head.

    Attributes
    ----------
    depth : (rows, columns) array
        Millimetres; 0 where nothing was seen.
    color : (rows, columns, 3) uint8 array
    intrinsics : Intrinsics
    landmarks : dict
        Exact, in the camera's frame.
    """

    depth: Array
    color: Array
    intrinsics: Intrinsics
    landmarks: dict[str, Array]

    def scan(self) -> Scan:
        """The shot as a `Scan`, without its landmarks."""
        return Scan.from_depth(self.depth, self.intrinsics, self.color)


def photograph(
    person: Person,
    seed: int = 0,
    expression: str = "neutral",
    turn: tuple[float, float, float] = (0, 0, 0),
    noise: float = 0.4,
    spacing: float = 1.6,
) -> Shot:
    """Scan a head from 0.7 m, with noise, spikes and holes.

    Parameters
    ----------
    person : Person
        Whose head it is.
    seed : int
        Of the noise and the light.
    expression : "neutral", "smile", "surprise" or "pout"
        The face that they make.
    turn : (float, float, float)
        Yaw, pitch and roll in degrees.
    noise, spacing : float
        Of the points, in millimetres.

    Returns
    -------
    Shot
    """
    rng = np.random.default_rng([seed, 1])
    size, focal = round(VIEW / spacing), DISTANCE / spacing
    camera = Intrinsics(focal, focal, size / 2, size / 2)
    light = np.array(LIGHT) + rng.normal(0, 0.15, 3)
    head = Head(person, (0, 15, DISTANCE), turn, expression)
    depth, color = head.seen_by(camera, (size, size), light)
    spikes = (rng.random(depth.shape) < 0.002) * rng.normal(0, 20, depth.shape)
    measured = (depth > 0) & (rng.random(depth.shape) > 0.01)
    return Shot(
        depth=measured * (depth + rng.normal(0, noise, depth.shape) + spikes),
        color=color.clip(0, 255).astype(np.uint8),
        intrinsics=camera,
        landmarks=dict(zip(LANDMARKS, head.landmarks, strict=True)),
    )
