"""One head followed from frame to frame, by ICP from a keyframe. It knows nothing of names."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from face3dx.arrays import Array, dots, lengths_of, unit_vectors
from face3dx.errors import NoFaceError
from face3dx.geometry import KDTree, apply_pose, fit_patches, icp, procrustes, voxel_means_with
from face3dx.registration import Crop, Face, Registration, align, cleaned, starting_face
from face3dx.registration.anatomy import TYPICAL
from face3dx.registration.crop import region_at
from face3dx.registration.detection import Detection, detect, scale_of, scaling
from face3dx.registration.relief_image import THINNING
from face3dx.registration.sampling import points_near, scan_near
from face3dx.registration.search import HEAD_CENTRE, centre_of
from face3dx.scans import Scan

# In millimetres, and in the frame of a face. The ellipsoid leaves out the neck and most hair.
SPACING, PATCH_RADIUS, CELL = 6.0, 13.0, 20.0
RIGID_CENTRE, RIGID_RADII = np.array([0, 15, -55.0]), np.array([90, 95, 75.0])
SURROUNDINGS, BEFORE_THE_FACE = 130.0, 215.0  # radii from there, and from the nose
ICP_STAGES = ((70.0, 25.0), (12.0, 3.0))  # the furthest correspondence, and the robust scale
LEAST_OVERLAP, FEWEST_SAMPLES = 0.5, 40
BARE = 0.12  # the share of the features that may be covered in a clear view
KEYFRAME_TURN, KEYFRAME_AGE = np.radians(20), 15  # the second in frames

# The least by which two faces differ, as a root mean square over cells: in millimetres, and in
# the logarithm of the grey level.
OTHER_SHAPE, OTHER_SHADE = 0.7, 0.12
# Usually and at most, in units of the surface's roughness, where neighbouring pixels err together.
NOISE_IN_A_CELL, MOST_NOISE = 0.7, 1.1
DARK = 16.0  # added to a grey level, so that noise in the shadows is no change


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face in a frame."""

    scan: Scan
    pose: Array  # from the scan to the face, in millimetres
    latest: Detection  # by the network, in this frame or a recent one

    @classmethod
    def of(cls, scan: Scan, found: Detection, unit: float) -> Sighting:
        pose = procrustes(unit * found.landmarks, TYPICAL.landmarks) @ scaling(unit)
        return cls(scan, pose, found)

    @property
    def position(self) -> Array:
        return np.linalg.inv(self.pose)[:3, 3]

    @property
    def distance(self) -> float:
        """Of the camera, which is at the scan's origin."""
        return float(lengths_of(self.pose[:3, 3]))

    @property
    def sight(self) -> Array:
        """The direction to the camera."""
        return unit_vectors(self.pose[:3, 3])

    @property
    def angle(self) -> float:
        """In radians, by which the face is turned away from it."""
        return float(np.arccos(np.clip(self.sight[2], -1, 1)))

    def ball(self, centre: Array, radius: float, spacing: float) -> tuple[Array, float, float]:
        """The same in the scan's frame and unit."""
        unit = scale_of(self.pose)
        return apply_pose(np.linalg.inv(self.pose), centre), radius / unit, spacing / unit

    def checked(self) -> Sighting | None:
        """With its pose put right by the network, unless that sees no face."""
        points = points_near(self.scan, *self.ball(RIGID_CENTRE, SURROUNDINGS, THINNING))
        found = detect(points, self.pose)
        return Sighting.of(self.scan, found, scale_of(self.pose)) if found.odds >= 0 else None

    def crop(self, spacing: float) -> Crop:
        """It raises `NoFaceError` as `locate` does."""
        part = scan_near(self.scan, *self.ball(np.zeros(3), BEFORE_THE_FACE, spacing))
        found = Detection(self.pose, replace(self.latest.judgement, size=1.0))
        return cleaned(region_at(part, found, scale_of(self.pose)))

    def face(self, spacing: float) -> Face | None:
        with suppress(NoFaceError):
            return align(self.crop(spacing), starting_face(Registration()))
        return None


@dataclass(frozen=True, eq=False)
class Surface:
    """Denoised, in the frame of a supposed face."""

    tree: KDTree
    normals: Array
    shades: Array  # logarithms of grey levels
    roughness: float

    @classmethod
    def of(cls, seen: Sighting) -> Surface | None:
        part = scan_near(seen.scan, *seen.ball(RIGID_CENTRE, SURROUNDINGS, 0.75 * SPACING))
        colors = np.zeros(part.points.shape) if part.colors is None else part.colors
        points, colors = voxel_means_with(apply_pose(seen.pose, part.points), colors, SPACING)
        if len(points) < FEWEST_SAMPLES:
            return None
        patches = fit_patches(KDTree(points), points, PATCH_RADIUS, points - HEAD_CENTRE, n_jobs=1)
        shades = np.log(colors @ np.full(3, 1 / 3) + DARK)
        roughness = float(np.median(patches.roughness))
        return cls(KDTree(patches.points), patches.normals, shades, roughness)


class Keyframe:
    """The rigid part of a head, and how it looked when it was last found."""

    def __init__(self, seen: Sighting, surface: Surface) -> None:
        rigid = lengths_of((surface.tree.points - RIGID_CENTRE) / RIGID_RADII) < 1
        kept = np.flatnonzero(rigid)[::2]
        self.sight, self.age = seen.sight, 0
        self.points, self._normals = surface.tree.points[kept], surface.normals[kept]
        self._appearance = np.array([np.zeros(len(kept)), surface.shades[kept]])
        self._cells = np.unique(self.points[:, :2] // CELL @ (1, 100), return_inverse=True)[1]

    @classmethod
    def of(cls, seen: Sighting) -> Keyframe | None:
        keyframe = (surface := Surface.of(seen)) and cls(seen, surface)
        return keyframe if keyframe and len(keyframe.points) >= FEWEST_SAMPLES else None

    def find_on(self, surface: Surface) -> tuple[Array, float] | None:
        """Its pose there, and its change since last time, of which 1 may be another person."""
        pose = aligned(self.points, surface.tree, surface.normals, ICP_STAGES)
        placed = apply_pose(pose, self.points)
        distances, nearest = surface.tree.query(placed, n_jobs=1)
        if np.mean(distances < SPACING) < LEAST_OVERLAP:
            return None
        heights = dots(surface.tree.points[nearest] - placed, self._normals @ pose[:3, :3].T)
        appearance = np.where(distances < SPACING, [heights, surface.shades[nearest]], np.nan)
        differences, self._appearance = appearance - self._appearance, appearance
        self.age += 1

        both = np.isfinite(differences[0])
        counts = np.maximum(np.bincount(self._cells[both]), 1)
        sums = np.array([np.bincount(self._cells[both], values[both]) for values in differences])
        shape, shade = (sums**2 / counts).sum(axis=1) / max(both.sum(), 1)
        # Light flickers, so the shades count only as far as noise hides the shape. No more noise
        # is excused than could hide another face, unless they count in full.
        hidden = excused = min(NOISE_IN_A_CELL * surface.roughness / OTHER_SHAPE, 1)
        if hidden == 1 and np.ptp(surface.shades):
            excused = MOST_NOISE * surface.roughness / OTHER_SHAPE
        change = max(shape / OTHER_SHAPE**2 - excused**2, 0) + hidden * shade / OTHER_SHADE**2
        return pose, float(change)


class Trail:
    """`seen` is the last sighting, and `change` how unlike the one before it looks."""

    def __init__(self, seen: Sighting) -> None:
        self.seen, self.change = seen, 0.0
        self._keyframe, self._step = Keyframe.of(seen), np.eye(4)

    @property
    def changed(self) -> bool:
        """Whether it may be another person."""
        return self.change > 1

    def follow(self, scan: Scan) -> bool:
        """Whether the face is still there, near where its last step would take it."""
        guess = replace(self.seen, scan=scan, pose=self.seen.pose @ self._step)
        keyframe, surface = self._keyframe, Surface.of(guess)
        if not (keyframe and surface and (found := keyframe.find_on(surface))):
            return False
        moved, self.change = found
        seen = replace(guess, pose=np.linalg.inv(moved) @ guess.pose)
        self._step[:3, 3] = centre_of(self.seen.pose) - centre_of(seen.pose)
        if keyframe.age >= KEYFRAME_AGE or seen.sight @ keyframe.sight < np.cos(KEYFRAME_TURN):
            if not (checked := seen.checked()):
                return False
            seen, self._keyframe = checked, Keyframe.of(checked)
        self.seen = seen
        return True


def aligned(
    source: Array, target: KDTree, normals: Array, stages: tuple[tuple[float, float], ...]
) -> Array:
    """By point-to-plane ICP. Each stage has its furthest correspondence and robust scale."""
    pose = np.eye(4)
    for furthest, scale in stages:
        pose = icp(
            source,
            target,
            pose,
            method="plane",
            max_iterations=8,
            tolerance=1e-3,
            max_distance=furthest,
            n_jobs=1,
            target_normals=normals,
            robust_scale=scale,
        ).transform
    return pose
