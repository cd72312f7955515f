"""The part of a scan that is the face, roughly posed. This needs no average face."""

import hashlib
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array, dots
from face3dx.errors import Face3dxError, NoFaceError, log
from face3dx.geometry import KDTree, apply_pose, voxel_means, voxel_means_with
from face3dx.registration.cleaning import is_a_ramp, noise_and_spacing, without_spikes
from face3dx.registration.finder import BEYOND_DOUBT, find_faces
from face3dx.registration.from_landmarks import pose_from_landmarks
from face3dx.scans import MILLIMETRES, Scan, likely_units

# An ellipsoid around the face with room for a rough pose, in millimetres.
CENTRE, RADII = np.array([0.0, 4, -45]), np.array([98.0, 112, 90])
TO_UNIT_BALL = np.vstack([np.c_[np.eye(3), -CENTRE] / RADII[:, None], (0, 0, 0, 1)])
FINEST = 0.7  # mm; denser points, and repeated ones, are averaged
FEWEST_POINTS = 150
FEWEST_LANDMARKS = 3


@dataclass(frozen=True, eq=False)
class Region:
    """The face as it was measured, with a margin."""

    points: Array  # float32 millimetres
    colors: Array | None  # bytes; black where there is none
    region_from_scan: Array  # 4×4, including the change of unit
    landmarks: dict[str, Array]  # those that came with the scan, in the frame of the region
    name: str | None
    digest: bytes  # of the whole scan


@dataclass(frozen=True, eq=False)
class Crop(Region):
    """A region without its spikes."""

    noise: float  # mm
    spacing: float  # mm


def locate(scan: Scan) -> Crop:
    return cleaned(cut_out(scan))


def cut_out(scan: Scan) -> Region:
    """By the scan's landmarks if it has enough, and else by searching."""
    try:
        if len(scan.points) < FEWEST_POINTS:
            raise NoFaceError(f"no face: there are only {len(scan.points)} points")
        landmarks = scan.landmarks or {}
        pose = pose_from_landmarks(scan) if len(landmarks) >= FEWEST_LANDMARKS else _search(scan)
        points, colors = _cut(apply_pose(pose, scan.points), scan.colors)
    except Face3dxError as error:
        raise error.about(scan.name) from None
    places = {name: apply_pose(pose, place) for name, place in landmarks.items()}
    return Region(points.astype(np.float32), colors, pose, places, scan.name, _digest(scan))


def cleaned(region: Region) -> Crop:
    tree = KDTree(region.points)
    sound = without_spikes(tree)
    colors = None if region.colors is None else region.colors.compress(sound, axis=0)
    if region.colors is not None:
        some = slice(None, None, len(region.points) // 1000 + 1)
        if is_a_ramp(region.colors[some], region.points[some] @ region.region_from_scan[:3, :3]):
            log.warning(
                "%s: its colours only show depth or height, so they are ignored",
                region.name or "a scan",
            )
            colors = None
    return Crop(
        region.points.compress(sound, axis=0),
        colors,
        region.region_from_scan,
        region.landmarks,
        region.name,
        region.digest,
        *noise_and_spacing(tree),
    )


def _digest(scan: Scan) -> bytes:
    colors = b"" if scan.colors is None else scan.colors.tobytes()
    return hashlib.sha256(scan.points.astype(np.float32).tobytes() + colors).digest()[:16]


def _search(scan: Scan) -> Array:
    centre = np.median(scan.points[:: len(scan.points) // 500 + 1], axis=0)
    sightings = []
    # At the wrong scale, a cheek's own bumps can pass for a poor face, so a weak find goes on.
    for unit in [scan.unit] if scan.unit else likely_units(scan.points):
        in_millimetres = np.diag([*[MILLIMETRES[unit]] * 3, 1])
        in_millimetres[:3, 3] = -MILLIMETRES[unit] * centre
        if faces := find_faces(apply_pose(in_millimetres, scan.points)):
            sightings.append((faces[0].evidence, faces[0].pose @ in_millimetres, len(faces)))
            if faces[0].evidence > BEYOND_DOUBT:
                break
    if not sightings:
        units = (
            f"with lengths in {scan.unit}" if scan.unit else "whether lengths are in mm, cm or m"
        )
        hint = ". If it is a depth image, check its depth scale" if scan.unit == "mm" else ""
        raise NoFaceError(f"no face found, {units}{hint}")
    _, pose, count = max(sightings, key=lambda sighting: sighting[0])
    if count > 1:
        log.warning("%s: %d faces are in view; the largest was taken", scan.name or "a scan", count)
    return pose


def around_the_face(points: Array) -> Array:
    relative = apply_pose(TO_UNIT_BALL, points)
    return dots(relative, relative) < 1


def _cut(points: Array, colors: Array | None) -> tuple[Array, Array | None]:
    near = around_the_face(points)
    points = points.compress(near, axis=0)
    if colors is None:
        points = voxel_means(points, FINEST)
    else:
        points, means = voxel_means_with(points, colors.compress(near, axis=0), FINEST)
        colors = np.rint(means).astype(np.uint8)
    if len(points) < FEWEST_POINTS:
        raise NoFaceError(f"too little of a face: there are only {len(points)} points on it")
    return points, colors
