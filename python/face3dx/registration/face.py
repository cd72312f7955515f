"""A registered face."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry import apply_pose
from face3dx.registration.average import AverageFace
from face3dx.registration.correspondence import colors_at, corresponding_points
from face3dx.registration.landmarks import landmarks_on
from face3dx.registration.photo import Photo
from face3dx.registration.quality import Quality, line_of_sight
from face3dx.scans import LANDMARKS


def once_per_face[Result](compute: Callable[[Face], Result]) -> Callable[[Face], Result]:
    """Keeps the result with the face. `cached_property` would make all faces share one lock."""

    @wraps(compute)
    def remembered(face: Face) -> Result:
        if compute not in face.computed:
            face.computed[compute] = compute(face)
        return face.computed[compute]

    return remembered


@dataclass(frozen=True, eq=False)
class Face:
    """A face that was found in a scan and aligned, as `register` and `find_faces` give it.

    It is in float32 millimetres: +x is the viewer's right, +y is up and +z is out of the face.
    Its properties are computed when they are first used.

    Attributes
    ----------
    surface : (m, 3) array
        The scan's own points on the outer skin around the face.
    surface_colors : (m, 3) uint8 array or None
        Black where there is no colour.
    noise, spacing : float
        Of the scan's points.
    given_landmarks : dict
        Those that came with the scan, in the frame of the face.
    face_from_scan : (4, 4) array
        The transform, including the change of unit.
    average : AverageFace
        What it is aligned to. `average.points` says where on a face each of `points` is.
    name : str or None
        The path of the scan's file.
    digest : bytes
        A hash of the scan, which tells it from any other.
    occluders : (k, 3) array
        The points that were taken for something other than skin.
    covered : float
        The share of the eyes, nose and mouth that they hide.
    size : float
        Not 1 if the head cannot be life size, and was divided by this.
    photo : Photo or None
        The scan's colour image, if that is finer than its depth.
    faces : int
        How many were in view in the scan, with this one.
    """

    surface: Array
    surface_colors: Array | None
    noise: float
    spacing: float
    given_landmarks: dict[str, Array]
    face_from_scan: Array
    average: AverageFace
    name: str | None = None
    digest: bytes = bytes(16)
    occluders: Array = field(default_factory=lambda: np.empty((0, 3), np.float32))
    covered: float = 0.0
    size: float = 1.0
    photo: Photo | None = None
    faces: int = 1
    computed: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def points(self) -> Array:
        """(n, 3), one for each point of the average face."""
        return _correspondence(self)[0]

    @property
    def position(self) -> Array:
        """About the nose tip, in the frame and unit of the scan's points."""
        return np.linalg.inv(self.face_from_scan)[:3, 3]

    @property
    def seen(self) -> Array:
        """(n,): measured, and not filled in from the neighbours or the other side."""
        return _correspondence(self)[1]

    @property
    @once_per_face
    def colors(self) -> Array | None:
        """(n, 3), from 0 to 255."""
        return colors_at(
            self.points,
            self.seen,
            self.surface,
            self.surface_colors,
            self.spacing,
            self.average.grid,
        )

    @property
    @once_per_face
    def landmarks(self) -> dict[str, Array]:
        """In the frame and unit of the scan's points."""
        found = landmarks_on(self.surface, self.surface_colors, self.occluders, self.spacing)
        places = dict(zip(LANDMARKS, found, strict=True))
        scan_from_face = np.linalg.inv(self.face_from_scan)
        return {
            name: apply_pose(scan_from_face, place)
            for name, place in (places | self.given_landmarks).items()
        }

    @property
    @once_per_face
    def line_of_sight(self) -> Array:
        """The direction to the sensor, or zero if the scan is not a single view."""
        return line_of_sight(self.surface, self.average)

    @property
    def quality(self) -> Quality:
        """How the face was seen, and how well."""
        x, y, z = self.line_of_sight
        angles = np.degrees([np.arctan2(x, z), np.arcsin(y)]).tolist()
        yaw, pitch = angles if self.line_of_sight.any() else (None, None)
        gaps = lengths_of(self.points - self.average.points)[self.seen]
        fit = np.sqrt(gaps @ gaps / max(len(gaps), 1))
        return Quality(
            float(self.seen.mean()), float(fit), self.noise, yaw, pitch, self.covered, self.size
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"computed": {}}

    def __repr__(self) -> str:
        return f"Face({len(self.points):,} points, {self.seen.mean():.0%} seen)"


@once_per_face
def _correspondence(face: Face) -> tuple[Array, Array]:
    return corresponding_points(face.surface, face.noise, face.spacing, face.average)
