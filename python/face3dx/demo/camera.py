"""A simulated depth camera."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from face3dx.arrays import Array, unit_vectors
from face3dx.demo.people import Person
from face3dx.geometry import rasterize, triangles_of
from face3dx.scans import LANDMARKS, Intrinsics, Scan

DISTANCE, VIEW = 700.0, 280.0  # mm to the nose, and across the picture there


@dataclass(frozen=True, eq=False)
class Shot:
    depth: Array  # millimetres; 0 where nothing was seen
    color: Array
    intrinsics: Intrinsics
    landmarks: dict[str, Array]  # exact, in the camera's frame

    def scan(self) -> Scan:
        return Scan.from_depth(self.depth, self.intrinsics, self.color)


def photograph(
    person: Person,
    seed: int = 0,
    expression: str = "neutral",
    turn: tuple[float, float, float] = (0, 0, 0),
    noise: float = 0.4,
    spacing: float = 1.6,
) -> Shot:
    """`turn` is yaw, pitch and roll in degrees; `noise` and `spacing` are in millimetres."""
    rng = np.random.default_rng([seed, 1])
    sheet, skin, landmarks = person.head(expression)
    # The camera's y is down and its z forward.
    rotation = Rotation.from_euler("yxz", turn, degrees=True).as_matrix().T * (1, -1, -1)
    shift = np.array([0, 15, DISTANCE]) - (0, 0, -50) @ rotation + (0, 0, 50)
    sheet, landmarks = sheet @ rotation + shift, landmarks @ rotation + shift

    normals = unit_vectors(np.cross(np.gradient(sheet, axis=1), np.gradient(sheet, axis=0)))
    light = unit_vectors(np.array([0, -0.3, -1]) + rng.normal(0, 0.15, 3))
    shaded = (skin * (0.55 + 0.45 * np.clip(normals @ light, 0, 1))[..., None]).reshape(-1, 3)

    size, focal = round(VIEW / spacing), DISTANCE / spacing
    points = sheet.reshape(-1, 3)
    pixels = np.c_[focal * points[:, :2] / points[:, 2:] + size / 2, -points[:, 2]]
    triangles = triangles_of(np.arange(len(points)).reshape(sheet.shape[:2]))
    depth, *channels = (
        rasterize(pixels, triangles, values, np.zeros((size, size)))
        for values in (points[:, 2], *shaded.T)
    )

    spikes = (rng.random(depth.shape) < 0.002) * rng.normal(0, 20, depth.shape)
    measured = (depth > 0) & (rng.random(depth.shape) > 0.01)
    return Shot(
        depth=measured * (depth + rng.normal(0, noise, depth.shape) + spikes),
        color=np.dstack(channels).clip(0, 255).astype(np.uint8),
        intrinsics=Intrinsics(focal, focal, size / 2, size / 2),
        landmarks=dict(zip(LANDMARKS, landmarks, strict=True)),
    )
