"""Fine alignment to the average face."""

from dataclasses import replace

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import NoFaceError
from face3dx.geometry import apply_pose, icp, procrustes, voxel_means
from face3dx.registration.average import AverageFace
from face3dx.registration.correspondence import FURTHEST_SURFACE, LEAST_SEEN
from face3dx.registration.crop import FEWEST_LANDMARKS, Crop
from face3dx.registration.face import Face
from face3dx.registration.from_landmarks import paired

ICP_SPACING, ROBUST_SCALE = 3.0, 8.0  # mm
ICP_STAGES = 2  # which points lie over the average face is decided again after the first


def align(crop: Crop, average: AverageFace) -> Face:
    pose, area = _fine_pose(crop, average)
    seen = area / (len(average.points) * average.settings.spacing**2)
    if seen < LEAST_SEEN:
        raise NoFaceError(f"only {seen:.0%} of the face is in view").about(crop.name)
    return Face(
        surface=apply_pose(pose, crop.points).astype(np.float32),
        surface_colors=crop.colors,
        noise=crop.noise,
        spacing=crop.spacing,
        given_landmarks={name: apply_pose(pose, place) for name, place in crop.landmarks.items()},
        face_from_scan=pose @ crop.region_from_scan,
        average=average,
        name=crop.name,
        digest=crop.digest,
        occluders=apply_pose(pose, crop.occluders).astype(np.float32),
        covered=crop.covered,
        size=crop.size,
        photo=crop.photo,
        faces=crop.faces,
    )


def crop_of(face: Face) -> Crop:
    """From which it can be stored, or aligned to another average face."""
    placed = face.surface, face.surface_colors, face.face_from_scan, face.given_landmarks
    measures = face.noise, face.spacing, face.occluders
    crop = Crop(*placed, face.name, face.digest, *measures, photo=face.photo)
    return replace(crop, size=face.size, covered=face.covered, faces=face.faces)


def _fine_pose(crop: Crop, average: AverageFace) -> tuple[Array, float]:
    """The pose, and roughly the area of the scan that lies on the average face."""
    pose, paired_points = np.eye(4), 0.0
    if len(crop.landmarks) >= FEWEST_LANDMARKS:
        pose = procrustes(*paired(crop.landmarks, average.landmarks), average.settings.rescale)
    thinned = voxel_means(crop.points, ICP_SPACING)
    for _ in range(ICP_STAGES):
        source = apply_pose(pose, thinned)
        if len(source := source[average.grid.covers(source)]):
            fit = icp(
                source,
                average.tree,
                method="plane",
                tolerance=1e-4,
                max_distance=FURTHEST_SURFACE,
                n_jobs=1,
                target_normals=average.normals,
                robust_scale=ROBUST_SCALE,
            )
            pose, paired_points = fit.transform @ pose, fit.inlier_fraction * len(source)
    # A slanted surface passes through half as many cubes again as a level one.
    return pose, paired_points * max(ICP_SPACING**2 / 1.5, crop.spacing**2)
