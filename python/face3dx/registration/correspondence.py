"""Fine alignment to the average face, and a point of the scan for each of its points."""

import numpy as np

from face3dx.arrays import Array, dots, lengths_of
from face3dx.errors import NoFaceError
from face3dx.geometry import KDTree, apply_pose, fit_patches, icp, procrustes, voxel_means
from face3dx.registration.average import AverageFace
from face3dx.registration.crop import FEWEST_LANDMARKS, Crop
from face3dx.registration.face import Face
from face3dx.registration.from_landmarks import paired
from face3dx.registration.landmark_fit import fit_landmarks
from face3dx.scans import LANDMARKS

# Millimetres.
ICP_SPACING = 3.0
FURTHEST_SURFACE = 16.0  # from the average face; beyond it lie hands and hair
ROBUST_SCALE = 8.0
COLOR_REACH = 6.0

ICP_STAGES = 2  # which points lie over the average face is decided again after the first
BLUR_PER_NOISE = 2.5
LEAST_SEEN = 0.15
MIRROR = np.array([-1, 1, 1])


def align(crop: Crop, average: AverageFace) -> Face:
    pose = _fine_pose(crop, average)
    surface = apply_pose(pose, crop.points)
    points, seen = _nearest_on_surface(surface, crop, average)
    if seen.mean() < LEAST_SEEN:
        raise NoFaceError(f"only {seen.mean():.0%} of the face is in view").about(crop.name)
    # Smoothing the difference from the average face removes noise without flattening the nose.
    shifts = average.grid.fill_by_symmetry(points - average.points, seen, MIRROR)
    points = average.points + average.grid.smooth(shifts, BLUR_PER_NOISE * crop.noise)

    scan_from_face = np.linalg.inv(pose @ crop.crop_from_scan)
    places = dict(zip(LANDMARKS, fit_landmarks(points, average), strict=True))
    places |= {name: apply_pose(pose, place) for name, place in crop.landmarks.items()}
    return Face(
        points=points.astype(np.float32),
        seen=seen,
        colors=_colors_at(points, seen, surface, crop.colors, average),
        surface=surface.astype(np.float32),
        surface_colors=crop.colors,
        noise=crop.noise,
        spacing=crop.spacing,
        landmarks={name: apply_pose(scan_from_face, place) for name, place in places.items()},
        face_from_scan=pose @ crop.crop_from_scan,
        average=average,
        name=crop.name,
    )


def _fine_pose(crop: Crop, average: AverageFace) -> Array:
    pose = np.eye(4)
    if len(crop.landmarks) >= FEWEST_LANDMARKS:
        pose = procrustes(*paired(crop.landmarks, average.landmarks), average.settings.rescale)
    for _ in range(ICP_STAGES):
        source = voxel_means(apply_pose(pose, crop.points), ICP_SPACING)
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
            pose = fit.transform @ pose
    return pose


def _nearest_on_surface(surface: Array, crop: Crop, average: AverageFace) -> tuple[Array, Array]:
    """The nearest points of the fitted surface, which are steadier than the nearest samples."""
    reach = max(3.0, 8 * min(crop.noise, 1.6), 2.8 * crop.spacing)
    widest_gap = 0.8 + crop.spacing + crop.noise  # to the nearest sample, along the surface
    samples = KDTree(voxel_means(surface, reach / 4))
    nearest = samples.points[samples.query(average.points, n_jobs=1)[1]]
    plane = fit_patches(samples, nearest, reach, n_jobs=1)
    feet = (
        average.points - dots(average.points - plane.points, plane.normals)[:, None] * plane.normals
    )
    patches = fit_patches(samples, feet, reach, n_jobs=1)
    seen = (
        (lengths_of(feet - plane.points) < widest_gap)
        & (patches.neighbours >= 6)
        & (lengths_of(patches.points - feet) < reach / 2)
        & (lengths_of(patches.points - average.points) < FURTHEST_SURFACE)
    )
    return patches.points, seen


def _colors_at(
    points: Array, seen: Array, surface: Array, colors: Array | None, average: AverageFace
) -> Array | None:
    if colors is None or (lit := colors.any(axis=1)).sum() < 3:
        return None
    distances, nearest = KDTree(surface[lit]).query(points, k=3, n_jobs=1)
    known = seen & (distances[:, 0] < COLOR_REACH)
    weights = 1 / (distances + 0.2 * average.settings.spacing) ** 2
    blended = np.einsum("nk,nkc->nc", weights / weights.sum(axis=1)[:, None], colors[lit][nearest])
    # One colour all over is a mesh's default material, not a texture.
    if known.mean() < LEAST_SEEN or np.ptp(blended[known], axis=0).max() < 1:
        return None
    tone = blended[known].mean(axis=0)
    filled = tone + average.grid.fill_by_symmetry(blended - tone, known)
    return filled.clip(0, 255).astype(np.float32)
