"""A registered face."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.registration.average import AverageFace
from face3dx.registration.quality import Quality, line_of_sight


@dataclass(frozen=True, eq=False)
class Face:
    """In float32 millimetres: +x is the viewer's right, +y is up and +z is out of the face."""

    points: Array  # (n, 3), one for each point of the average face
    seen: Array  # (n,): measured, and not filled in from the neighbours or the other side
    colors: Array | None  # (n, 3), from 0 to 255
    surface: Array  # (m, 3): the cleaned points of the scan around the face
    surface_colors: Array | None  # (m, 3) bytes; black where there is none
    noise: float  # of the scan, in mm
    spacing: float  # between its points, in mm
    landmarks: dict[str, Array]  # in the frame and unit of the scan's points
    face_from_scan: Array  # 4×4, including the change of unit
    average: AverageFace
    name: str | None = None  # the path of the scan's file
    computed: dict[Any, Any] = field(default_factory=dict, repr=False)  # its representations

    @cached_property
    def line_of_sight(self) -> Array:
        """The direction to the sensor, or zero if the scan is not a single view."""
        return line_of_sight(self.surface, self.points[self.seen])

    @property
    def quality(self) -> Quality:
        x, y, z = self.line_of_sight
        angles = np.degrees([np.arctan2(x, z), np.arcsin(y)]).tolist()
        yaw, pitch = angles if self.line_of_sight.any() else (None, None)
        fit = np.sqrt(np.mean(lengths_of(self.points - self.average.points)[self.seen] ** 2))
        return Quality(float(self.seen.mean()), float(fit), self.noise, yaw, pitch)

    def __repr__(self) -> str:
        return f"Face({len(self.points):,} points, {self.seen.mean():.0%} seen)"
