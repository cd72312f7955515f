"""Many frames of one face as one scan: aligned by ICP, and averaged by moving least squares."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError, NoFaceError, RefusedError, log
from face3dx.files import PathLike
from face3dx.geometry import KDTree, apply_pose, fit_patches, procrustes, selected, voxel_means
from face3dx.registration import Crop
from face3dx.registration.cleaning import without_spikes
from face3dx.registration.correspondence import has_color
from face3dx.registration.detection import scale_of
from face3dx.registration.search import beyond_life_size, search
from face3dx.scans import Scan, ScanLike, as_scan, read_frames
from face3dx.scans.formats import suffix_of
from face3dx.scans.recordings import RECORDINGS
from face3dx.threads import one_blas_thread
from face3dx.tracking.identity import SAME, Identity
from face3dx.tracking.trail import BARE, PATCH_RADIUS, SPACING, Sighting, Trail, aligned

Recording = Iterable[ScanLike] | PathLike

FINEST = 1.0  # mm between the points of the result
MOST_FRAMES, MOST_POINTS = 100, 200_000  # that are kept, and that the surface is fitted to
VIEW, SIDE_VIEW = 0.25, np.radians(20)  # radians: within one view, and to one that shows a side
ICP_STAGES = ((10.0, 4.0), (SPACING, 1.0))
NOISIER = 1.5  # the factor from which a frame adds more noise than it averages away
DEVIATIONS, SPACINGS = 4.0, 3.0  # that a patch spans at least: of the noise, and of the points
STRAY = 0.03  # of the usual number of points in a patch, below which they are flying pixels
COLOR_SAMPLES = 12


@dataclass(frozen=True, eq=False)
class Fused:
    scan: Scan
    missing: list[str]  # "left" and "right": the subject's sides that no frame faced
    covered: float  # the share of the features, in the frame where it is least
    theirs: int  # frames that show this person
    others: int  # those that show only a face that may be another


@dataclass(frozen=True, eq=False)
class _Frame:
    crop: Crop
    sight: Array
    points: Array  # of the crop, wherever they have been moved
    samples: Array  # of the denoised surface there
    normals: Array

    @classmethod
    def of(cls, crop: Crop, sight: Array) -> _Frame:
        thinned = KDTree(voxel_means(crop.points, SPACING / 2))
        patches = fit_patches(thinned, voxel_means(thinned.points, SPACING), PATCH_RADIUS, n_jobs=1)
        return cls(crop, sight, crop.points, patches.points, patches.normals)

    def moved(self, pose: Array) -> _Frame:
        points, samples = apply_pose(pose, self.points), apply_pose(pose, self.samples)
        return replace(self, points=points, samples=samples, normals=self.normals @ pose[:3, :3].T)


def fuse(frames: Recording) -> Scan:
    """Make one cleaner and wider scan of a face from many frames.

    Parameters
    ----------
    frames : iterable of Scan or path, or the path of a recording
        They may show whole rooms. The nearest face in the first frame that has one is followed.
        Frames that lack it are left out, and so are those where it is covered, unless all are.

    Returns
    -------
    Scan
        Of the face alone, where it is in that first frame.
    """
    return fused(frames).scan


def is_recording(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return Path(source).is_dir() or suffix_of(Path(source)) in RECORDINGS
    return isinstance(source, Iterable) and not isinstance(source, np.ndarray)


def as_one_scan(source: Any) -> tuple[Any, list[str]]:
    """To enrol: a recording fused, with advice on each side that it misses; else the source."""
    if not is_recording(source):
        return source, []
    made, turns = fused(source), {"left": "right", "right": "left"}
    if made.others >= made.theirs:
        raise RefusedError(
            f"{made.others} of {made.others + made.theirs} frames may show somebody else than the"
            " first. Record the one person alone, and start within a metre."
        ).about(made.scan.name)
    if made.covered > BARE:  # what covered it is not in the scan
        message = f"{made.covered:.0%} of the face or more is covered in every frame"
        raise RefusedError(f"too poor to enrol: {message}").about(made.scan.name)
    return made.scan, [
        f"the {side} side of the face is missing. Record again, and turn the head to the"
        f" {turns[side]}."
        for side in made.missing
    ]


def fused(frames: Recording) -> Fused:
    name = str(frames) if isinstance(frames, str | os.PathLike) else None
    if isinstance(frames, str | os.PathLike):
        frames = read_frames(frames)
    if not isinstance(frames, Iterable) or isinstance(frames, np.ndarray):
        raise InputError("pass a recording, or a list of scans, even if there is only one")
    with one_blas_thread():
        counts = Counter[str]()
        if not (kept := _best_of(_sightings(map(as_scan, frames), counts))):
            raise NoFaceError("no frame shows a face of life size").about(name)
        first, *rest = _registered(kept)
        used = [f for f in (first, *rest) if f.crop.covered <= BARE] or [first, *rest]
        points, colors = _merged(used)
        # Where the first frame's points were before they were moved.
        to_scan = np.linalg.inv(first.crop.region_from_scan) @ procrustes(
            first.points, first.crop.points
        )
    scan = Scan(apply_pose(to_scan, points), colors, unit=1 / scale_of(to_scan))
    scan.name = name or first.crop.name
    across = np.array([frame.sight[0] for frame in used])
    sides = {"left": across.max(), "right": -across.min()}
    missing = [side for side, sine in sides.items() if sine < np.sin(SIDE_VIEW)]
    return Fused(
        scan, missing, min(frame.crop.covered for frame in used), counts["theirs"], counts["others"]
    )


def _sightings(scans: Iterable[Scan], counts: Counter[str]) -> Iterator[tuple[Crop, Array]]:
    """Of the first person, with the direction to the camera."""
    trail: Trail | None = None
    identity: Identity | None = None
    noise = np.inf  # of the frame that it was made of
    for scan in scans:
        before = trail.seen if trail else None
        if not (trail and trail.follow(scan) and not trail.changed):
            faces = _faces_in(scan)
            theirs = (f for f in faces if not identity or identity.score(f, before) >= SAME)
            if not (seen := next(theirs, None)):
                counts["others"] += bool(faces)
                trail = Trail(before) if before else None
                continue
            if len(faces) > 1 and not identity:
                log.warning("%d faces are in view; the nearest was followed", len(faces))
            trail = Trail(seen)
        with suppress(NoFaceError):
            crop = trail.seen.crop(FINEST)
            if NOISIER * crop.noise < noise:  # a far face is a poor proof of a near one
                identity, noise = Identity(crop), crop.noise
            counts["theirs"] += 1
            yield crop, trail.seen.sight
    if counts["others"]:
        log.warning("frames that may show another person were left out: %d", counts["others"])


def _faces_in(scan: Scan) -> list[Sighting]:
    try:
        faces, unit = search(scan)
    except NoFaceError:
        return []
    return [Sighting.of(scan, face, unit) for face in faces if beyond_life_size(face, unit) == 1]


def _best_of(sightings: Iterable[tuple[Crop, Array]]) -> list[_Frame]:
    """The first, and the cleanest of each view."""
    kept: list[_Frame] = []
    for crop, sight in sightings:
        kept.append(_Frame.of(crop, sight))
        if len(kept) > MOST_FRAMES:
            views = {frame: tuple(np.rint(frame.sight[:2] / VIEW)) for frame in kept[1:]}
            counts = Counter(views.values())
            kept.remove(
                max(views, key=lambda f: (f.crop.covered > BARE, counts[views[f]], f.crop.noise))
            )
    return kept


def _registered(frames: list[_Frame]) -> list[_Frame]:
    """Each to all that went before it, from the cleanest one outwards, so that no drift adds up."""
    best = min(frames, key=lambda frame: frame.crop.noise / max(frame.sight[2], 0.1))
    tree, normals, moved = KDTree(best.samples), best.normals, {}
    for frame in sorted(frames, key=lambda frame: -frame.sight @ best.sight):
        moved[frame] = placed = frame.moved(aligned(frame.samples, tree, normals, ICP_STAGES))
        new = tree.query(placed.samples, n_jobs=1)[0] > SPACING
        tree = KDTree(np.vstack([tree.points, placed.samples[new]]))
        normals = np.vstack([normals, placed.normals[new]])
    return [moved[frame] for frame in frames]


def _merged(frames: list[_Frame]) -> tuple[Array, Array | None]:
    if len(frames) == 1:  # there is nothing to average, and smoothing would only lose detail
        return frames[0].points, frames[0].crop.colors
    wanted = [_wanted(frame, frames) for frame in frames]
    points = np.vstack([frame.points[mask] for frame, mask in zip(frames, wanted, strict=True)])
    noise = np.average([frame.crop.noise for frame in frames], weights=list(map(np.sum, wanted)))
    spacing = max(FINEST, min(frame.crop.spacing for frame in frames))
    radius = max(DEVIATIONS * noise, SPACINGS * spacing)
    tree = KDTree(
        points.take(np.random.default_rng(0).permutation(len(points))[:MOST_POINTS], axis=0)
    )
    surface = tree.points
    for _ in range(3):  # each thinning leaves fewer layers of the noise
        patches = fit_patches(
            tree, voxel_means(surface, max(FINEST, 0.7 * spacing)), radius, n_jobs=1
        )
        surface = patches.points[
            patches.neighbours >= max(6, STRAY * np.median(patches.neighbours))
        ]
    surface = surface[without_spikes(surface)]

    colors = np.vstack(
        [
            np.zeros((mask.sum(), 3), np.uint8) if f.crop.colors is None else f.crop.colors[mask]
            for f, mask in zip(frames, wanted, strict=True)
        ]
    )
    if (lit := has_color(colors)).sum() < COLOR_SAMPLES:
        return surface, None
    distances, nearest = KDTree(selected(points, lit)).query(surface, COLOR_SAMPLES, n_jobs=1)
    weights = np.exp(-2 * (distances**2 - distances[:, :1] ** 2) / spacing**2)
    blended = np.vecmat(
        weights / weights.sum(axis=1, keepdims=True), selected(colors, lit).take(nearest, axis=0)
    )
    return surface, np.rint(blended * (distances[:, :1] < radius)).astype(np.uint8)


def _wanted(frame: _Frame, frames: list[_Frame]) -> Array:
    """A mask of its points that no much cleaner frame has measured too."""
    cleaner = [f.samples for f in frames if NOISIER * f.crop.noise < frame.crop.noise]
    if not cleaner:
        return np.ones(len(frame.points), bool)
    alone = KDTree(np.vstack(cleaner)).query(frame.samples, n_jobs=1)[0] > SPACING
    return alone[KDTree(frame.samples).query(frame.points, n_jobs=1)[1]]
