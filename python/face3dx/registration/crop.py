"""The part of a scan that is the face, roughly posed. This needs no average face."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import Face3dxError, NoFaceError, log
from face3dx.geometry import KDTree, apply_pose, selected, voxel_means, voxel_means_with
from face3dx.registration.cleaning import is_a_ramp, noise_and_spacing, without_spikes
from face3dx.registration.detection import Detection, detect, scale_of, scaling
from face3dx.registration.from_landmarks import pose_from_landmarks
from face3dx.registration.photo import Photo, photo_of
from face3dx.registration.relief_image import around_the_face
from face3dx.registration.search import beyond_life_size, no_face, search
from face3dx.registration.skin import covered_and_inner, covered_from_afar
from face3dx.scans import Scan

FINEST = 0.7  # mm; denser points, and repeated ones, are averaged
# Averaging merges the skin's points but not the spikes, which would then pass for a cover. So no
# more are taken than would fill those cells.
FEWEST_POINTS, MOST_POINTS = 150, 100_000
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
    # A head that cannot be life size is divided by this, which makes it of the typical size.
    size: float = field(default=1.0, kw_only=True)
    covered: float = field(default=0.0, kw_only=True)  # the share of the eyes, nose and mouth
    photo: Photo | None = field(default=None, kw_only=True)
    faces: int = field(default=1, kw_only=True)  # in view in the scan


@dataclass(frozen=True, eq=False)
class Crop(Region):
    """A region's outer skin, without spikes."""

    noise: float  # mm
    spacing: float  # mm
    occluders: Array  # the points that were taken for something else


def locate(scan: Scan) -> Crop:
    return cleaned(cut_out(scan))


def cut_out(scan: Scan) -> Region:
    """By the scan's landmarks if it has enough, and else by searching."""
    try:
        if len(scan.points) < FEWEST_POINTS:
            raise NoFaceError(f"no face: there are only {len(scan.points)} points")
        if len(scan.landmarks or {}) < FEWEST_LANDMARKS:
            (found, *others), unit = search(scan)
        else:
            (pose, unit), others = pose_from_landmarks(scan), []
            found = _checked(detect(scan.points, pose), scan.points, "at the given landmarks")
            found = Detection(pose, replace(found.judgement, size=found.size * scale_of(pose)))
        region = replace(region_at(scan, found, unit), faces=1 + len(others))
    except Face3dxError as error:
        raise error.about(scan.name) from None
    if others:
        name, taken = scan.name or "a scan", "the nearest or largest was taken"
        log.warning("%s: %d faces are in view; %s", name, region.faces, taken)
    return region


def region_at(scan: Scan, found: Detection, unit: float) -> Region:
    size = beyond_life_size(found, unit)
    pose = scaling(unit / size / scale_of(found.pose)) @ found.pose
    placed = apply_pose(pose, scan.points)
    points, colors = _cut(placed, scan.colors)
    places = {name: apply_pose(pose, place) for name, place in (scan.landmarks or {}).items()}
    fields = points.astype(np.float32), colors, pose, places, scan.name, _digest(scan)
    photo = photo_of(scan, apply_pose(np.linalg.inv(pose), points[::8]))
    return Region(*fields, size=size, covered=covered_from_afar(placed), photo=photo)


def cleaned(region: Region) -> Crop:
    """Every path to a `Face` leads through this check that it is one."""
    kept = without_spikes(region.points)
    points = selected(region.points, kept)
    try:
        found = _checked(detect(points, np.eye(4)), points, "here")
        covered, inner, share = covered_and_inner(apply_pose(found.pose, points), found.judgement)
        kept[kept] = ~covered & ~inner
        if kept.sum() < FEWEST_POINTS:
            raise NoFaceError("nearly all of the face is covered")
    except NoFaceError as error:
        raise error.about(region.name) from None
    skin = selected(region.points, kept)
    colors = None if region.colors is None else selected(region.colors, kept)
    some = slice(None, None, len(skin) // 1000 + 1)
    if colors is not None and is_a_ramp(colors[some], skin[some] @ region.region_from_scan[:3, :3]):
        log.warning(
            "%s: its colours only show depth or height, so they are ignored",
            region.name or "a scan",
        )
        colors = None
    placed = region.region_from_scan, region.landmarks, region.name, region.digest
    measures = *noise_and_spacing(KDTree(skin)), points[covered]
    crop = Crop(skin, colors, *placed, *measures, size=region.size, photo=region.photo)
    return replace(crop, covered=max(share, region.covered), faces=region.faces)


def _checked(found: Detection, points: Array, where: str) -> Detection:
    if found.odds < 0:
        raise no_face(f"there is no face {where}", found, points)
    return found


def _digest(scan: Scan) -> bytes:
    digest = hashlib.sha256(scan.points.astype(np.float32, order="C").data)
    digest.update(b"" if scan.colors is None else scan.colors.tobytes())
    return digest.digest()[:16]


def _cut(points: Array, colors: Array | None) -> tuple[Array, Array | None]:
    near = around_the_face(points)
    if (count := np.count_nonzero(near)) > MOST_POINTS:
        near &= np.random.default_rng(0).random(len(near), np.float32) < MOST_POINTS / count
    points = selected(points, near)
    if colors is None:
        points = voxel_means(points, FINEST)
    else:
        points, means = voxel_means_with(points, selected(colors, near), FINEST)
        colors = np.rint(means).astype(np.uint8)
    if len(points) < FEWEST_POINTS:
        raise NoFaceError(f"too little of a face: there are only {len(points)} points on it")
    return points, colors
