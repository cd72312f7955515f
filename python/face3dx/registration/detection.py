"""Judging a supposed face, after the network has put its place and size right."""

from dataclasses import dataclass, replace

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry import apply_pose, procrustes, selected
from face3dx.registration.anatomy import MIRROR, TYPICAL
from face3dx.registration.network import Judgement, judge
from face3dx.registration.relief_image import around_the_face

SURE, HOPELESS = 3.0, -4.0  # log odds at which a search ends, and below which nothing is corrected
# A thing passes for a fragment of a face far more easily than for a whole one.
WHOLE_FACE_ODDS = 3.0  # the logarithm of how much more
CORRECTIONS = 2
SETTLED = 7.0  # mm by which a correction would move the landmarks


@dataclass(frozen=True, eq=False)
class Detection:
    pose: Array  # from the points to the frame that was judged, which may be of another size
    judgement: Judgement

    @property
    def confidence(self) -> float:
        return self.judgement.face

    @property
    def odds(self) -> float:
        """Their logarithm, given how much skin there is to judge by. Above 0, it is a face."""
        return self.confidence + WHOLE_FACE_ODDS * (self.judgement.skin - 0.5)

    @property
    def size(self) -> float:
        """Of the head among the points, as a multiple of the typical one in millimetres."""
        return self.judgement.size / scale_of(self.pose)

    @property
    def landmarks(self) -> Array:
        return apply_pose(np.linalg.inv(self.pose), self.judgement.landmarks)


def detect(points: Array, pose: Array) -> Detection:
    """The face that this pose, or one near it, shows."""
    for _ in range(1 + CORRECTIONS):
        placed = apply_pose(pose, points)
        placed = selected(placed, around_the_face(placed))
        found = Detection(pose, judge(placed))
        places, size = found.judgement.landmarks, found.judgement.size
        correction = procrustes(places / size, TYPICAL.landmarks) @ scaling(1 / size)
        moved = lengths_of(apply_pose(correction, places) - places).mean()
        if found.confidence < HOPELESS or moved < SETTLED:
            break
        pose = correction @ pose
    if HOPELESS < found.confidence <= SURE:  # what passes by chance seldom does so in a mirror too
        odds = (found.confidence + judge(placed * MIRROR).face) / 2
        found = replace(found, judgement=replace(found.judgement, face=odds))
    return found


def scaling(factor: float) -> Array:
    return np.diag([factor, factor, factor, 1])


def centred(centre: Array, scale: float) -> Array:
    """The pose that moves `centre` to the origin, and then scales."""
    pose = scaling(scale)
    pose[:3, 3] = -scale * centre
    return pose


def scale_of(pose: Array) -> float:
    return float(np.linalg.norm(pose[:3, 0]))
