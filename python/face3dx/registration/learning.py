"""Learning the average face from scans. It uses no labels."""

from collections.abc import Sequence

import numpy as np

from face3dx.arrays import Array, median_of
from face3dx.errors import NoFaceError
from face3dx.geometry import apply_pose, rasterize
from face3dx.registration.alignment import align
from face3dx.registration.anatomy import MIRROR, OTHER_SIDE
from face3dx.registration.average import AverageFace, starting_face
from face3dx.registration.crop import Crop
from face3dx.registration.settings import Registration
from face3dx.scans import LANDMARKS
from face3dx.threads import in_threads


def learn_average_face(
    crops: Sequence[Crop], settings: Registration, n_jobs: int | None = -1
) -> AverageFace:
    """The median of the faces and their mirror images, each aligned to the starting face."""
    start = starting_face(settings)
    grid = start.grid

    def measure(crop: Crop) -> tuple[Array, Array]:
        try:
            face = align(crop, start)
        except NoFaceError:  # reported when the scan is aligned to the result
            return np.full(len(grid), np.nan, np.float32), np.full((len(LANDMARKS), 3), np.nan)
        heights = rasterize(
            grid.to_pixels(face.points, grid.inside.shape),
            grid.triangles[face.seen[grid.triangles].all(axis=1)],
            face.points[:, 2],
            background=np.full(grid.inside.shape, np.nan),
        )
        places = np.array([face.landmarks[name] for name in LANDMARKS])
        return heights[grid.inside], apply_pose(face.face_from_scan, places)

    measured = [(start.heights.astype(np.float32), start.landmarks)]
    measured += in_threads(measure, crops, n_jobs)
    heights, landmarks = (np.array(values) for values in zip(*measured, strict=True))
    landmarks = np.concatenate([landmarks, landmarks[:, OTHER_SIDE] * MIRROR])

    median, ample = np.empty(len(grid)), np.empty(len(grid), bool)
    for points in np.array_split(np.arange(len(grid)), heights.size // 2**21 + 1):
        both_sides = np.concatenate([heights[:, points], heights[:, grid.mirrored[points]]])
        median[points] = median_of(np.sort(both_sides.T))
        # Near the outline few faces reach, and those that do are the wide ones.
        ample[points] = np.isfinite(both_sides).mean(axis=0) >= 0.5
    change = grid.fill((median - start.heights)[:, None], ample)[:, 0]
    return AverageFace(settings, start.heights + change, np.nanmedian(landmarks, axis=0))
