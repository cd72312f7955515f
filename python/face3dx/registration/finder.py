"""Finding a face among points that have no landmarks, in any pose.

Point pairs propose poses of a generated head, and the face network chooses among them.
"""

from functools import cache

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry import (
    KDTree,
    Patches,
    ShapeFinder,
    fit_patches,
    voxel_means,
    voxel_means_with,
)
from face3dx.registration.anatomy import TYPICAL, typical_sheet
from face3dx.registration.detection import SURE, Detection, detect

# Millimetres between samples, and the radii of the patches that give their normals.
FINE, FINE_RADIUS = 5.0, 12.0
COARSE, COARSE_RADIUS = 11.0, 14.0
SEED_SPACING, LONGEST_PAIR, SMOOTHING_RADIUS = 20.0, 110.0, 45.0
# One robust alignment step is taken at each scale.
SEARCH_SCALES = (10, 8, 6, 5)
REFINE_SCALES = (6, 5, 5, 4, 4, 4, 5)

ROUNDS = (16, 48, 128, 256, 512)  # of seeds, the most head-like first, until a face is sure
SHORTLIST = 4
LEAST_EVIDENCE = 3.0  # of a pose's relief, for the network to be asked


class Scene:
    """Points in millimetres, made ready for searching."""

    def __init__(self, points: Array) -> None:
        self.points, cloud = points, KDTree(voxel_means(points, FINE))
        self.coarse = _surface(cloud, voxel_means(cloud.points, COARSE), COARSE_RADIUS)
        self.fine = _surface(cloud, cloud.points, FINE_RADIUS)
        self.seeds = _seeds(self.coarse) if len(self.coarse.points) else np.empty(0, int)

    def proposals(self, seeds: Array, least: float = -np.inf) -> list[tuple[Array, float]]:
        """Poses and their evidence, the best first; none unless the coarse points give `least`."""
        poses, evidence = _finder().search(self.coarse, seeds, SEARCH_SCALES)
        if evidence.max() < least:
            return []
        poses, evidence = _finder().refine(self.fine, _distinct(poses, evidence), REFINE_SCALES)
        return [(poses[i], evidence[i]) for i in np.argsort(-evidence)]

    def search(self, seeds: Array, rounds: int, least: float = -np.inf) -> Detection | None:
        """The likeliest candidate, which may be no face."""
        best = None
        for some in filter(len, np.split(seeds, ROUNDS[:rounds])[:-1]):
            for pose, evidence in self.proposals(some, least):
                if evidence > LEAST_EVIDENCE:
                    found = detect(self.points, pose)
                    if found.confidence > SURE:
                        return found
                    if best is None or found.confidence > best.confidence:
                        best = found
        return best


def _surface(cloud: KDTree, centres: Array, radius: float) -> Patches:
    patches = fit_patches(cloud, centres, radius, n_jobs=1)
    return patches.where(patches.neighbours >= 6)


def _seeds(scene: Patches) -> Array:
    """Well-spread points, by how round and how well supported the surface is around them."""
    tree = KDTree(scene.points)
    seeds = np.unique(tree.query(voxel_means(scene.points, SEED_SPACING), n_jobs=1)[1])
    around = fit_patches(tree, scene.points[seeds], SMOOTHING_RADIUS, n_jobs=1)
    roundness = np.sqrt(np.clip(around.gaussian, 0, 1 / 60**2)) + 0.1 * np.abs(around.mean).clip(
        max=1 / 60
    )
    return seeds[np.argsort(-roundness * np.minimum(around.neighbours, 50), kind="stable")]


def _distinct(poses: Array, evidence: Array) -> Array:
    """The best few poses that are not the same pose twice."""
    poses = poses[np.argsort(-evidence, kind="stable")[: 8 * SHORTLIST]]
    places = (TYPICAL.landmarks - poses[:, None, :3, 3]) @ poses[:, :3, :3]
    same = lengths_of(places[:, None] - places).mean(axis=2) < 8
    return poses[~np.tril(same, -1).any(axis=1)][:SHORTLIST]


@cache
def _finder() -> ShapeFinder:
    sheet = typical_sheet()
    outwards = np.cross(np.gradient(sheet, axis=1), np.gradient(sheet, axis=0)).reshape(-1, 3)
    head = KDTree(voxel_means(sheet.reshape(-1, 3), FINE))

    def sample(spacing: float, radius: float) -> Patches:
        centres, sides = voxel_means_with(sheet.reshape(-1, 3), outwards, spacing)
        return fit_patches(head, centres, radius, sides, n_jobs=1)

    shape, voters = sample(3.0, FINE_RADIUS), sample(COARSE, COARSE_RADIUS)
    smoothed = sample(3.0, SMOOTHING_RADIUS).normals
    return ShapeFinder(
        shape,
        smoothed,
        _weights(shape.points),
        voters.where(_weights(voters.points) > 0),
        LONGEST_PAIR,
    )


def _weights(points: Array) -> Array:
    """Highest on the nose, which is rigid and distinctive; none where hair and neck begin."""
    x, y, z = points.T
    on_face = (np.hypot(x / 70, (y - 3) / 82) < 1) & (z > -85)
    return on_face * (0.5 + np.exp(-(((x / 35) ** 2 + ((y - 10) / 40) ** 2) ** 2)))
