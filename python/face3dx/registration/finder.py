"""Finding the face in a scan that has no landmarks, in any pose."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry import (
    KDTree,
    Patches,
    ShapeFinder,
    apply_pose,
    fit_patches,
    voxel_means,
    voxel_means_with,
)
from face3dx.registration.anatomy import GRINNING, INSIDE_THE_HEAD, TYPICAL, Anatomy

# Millimetres between samples, and the reach of the patches that give their normals.
FINE, FINE_REACH = 5.0, 12.0
COARSE, COARSE_REACH = 11.0, 14.0
SEED_SPACING, PAIR_REACH, BLANK_REACH = 20.0, 110.0, 45.0
FACE_REACH, HEAD_REACH = 80.0, 170.0  # from the nose tip
HEAD_WIDTH = 140.0
UPSIDE_DOWN = np.diag([-1.0, -1, 1, 1])
HEAD_SIZES = (1, 0.88, 1.08)  # relative to the typical one
# One robust alignment step is taken at each scale.
SEARCH_SCALES = (10, 8, 6, 5)
REFINE_SCALES = (6, 5, 5, 4, 4, 4, 5)

# Seeds are tried in rounds, the most head-like first, until the evidence leaves no doubt.
ROUNDS, LATER_ROUNDS = (16, 48, 128, 256, 512), (16,)
MOST_FACES = 8
SHORTLIST = 4
PROMISING = 3.0  # on the coarse points, for a second face
HOPELESS, BEYOND_DOUBT = 4.0, 11.0
# The evidence that a face needs, by the scan's roughness in millimetres: noise hides relief.
ROUGHNESS, LEAST_EVIDENCE = (0.5, 0.85), (7.5, 4.8)


@dataclass(frozen=True, eq=False)
class Sighting:
    pose: Array  # from the points to the face
    evidence: float

    def distances_to(self, points: Array) -> Array:
        return lengths_of(apply_pose(self.pose, points))


def find_faces(points: Array) -> list[Sighting]:
    """The faces among points in millimetres; the one with the most points comes first."""
    cloud = KDTree(voxel_means(points, FINE))
    coarse = _surface(cloud, voxel_means(cloud.points, COARSE), COARSE_REACH)
    if not len(coarse.points):
        return []
    fine, seeds = _surface(cloud, cloud.points, FINE_REACH), _seeds(coarse)

    faces: list[Sighting] = []
    while len(faces) < MOST_FACES:
        best = _search(coarse, fine, seeds, *((LATER_ROUNDS, PROMISING) if faces else (ROUNDS, 0)))
        near = best.distances_to(fine.points) < FACE_REACH
        roughness = np.median(fine.roughness[near]) if near.any() else 0
        least = float(np.interp(roughness, ROUGHNESS, LEAST_EVIDENCE))
        if faces:  # a shoulder must not pass for a second face, and take the place of the first
            least = max(1.5 * least, min(BEYOND_DOUBT, faces[0].evidence))
        if best.evidence < least or any(_overlap(best, face) for face in faces):
            break
        faces.append(best)
        seeds = seeds[best.distances_to(coarse.points[seeds]) > HEAD_REACH]
    if len(faces) > 1:
        faces.sort(key=lambda face: -np.count_nonzero(face.distances_to(points) < FACE_REACH))
    return faces


def _search(
    coarse: Patches, fine: Patches, seeds: Array, rounds: tuple[int, ...], least: float
) -> Sighting:
    """Poses are refined only where the coarse points give them the `least` evidence."""
    best = Sighting(np.eye(4), 0.0)
    for some in np.split(seeds, rounds)[:-1]:
        if not len(some) or best.evidence > BEYOND_DOUBT:
            break
        poses, evidence = _finder(TYPICAL).search(coarse, some, SEARCH_SCALES)
        if evidence.max() < least:
            continue
        shortlist = _distinct(poses, evidence)
        for size in HEAD_SIZES:
            if size == 1 or HOPELESS < best.evidence <= BEYOND_DOUBT:
                best = max(
                    best, _refine(fine, shortlist, size, TYPICAL), key=lambda face: face.evidence
                )
    if HOPELESS < best.evidence <= BEYOND_DOUBT:  # upside down, a grin passes for a pair of eyes
        both_ways = np.array([best.pose, UPSIDE_DOWN @ best.pose])
        grins = (_refine(fine, both_ways, size, GRINNING) for size in HEAD_SIZES[:2])
        best = max(best, *grins, key=lambda face: face.evidence)
    return best


def _refine(fine: Patches, poses: Array, size: float, head: Anatomy) -> Sighting:
    """The best of the poses for a head of this size, which is scaled about the nose tip."""
    scene = replace(fine, points=fine.points / size, k1=fine.k1 * size, k2=fine.k2 * size)
    poses = poses.copy()
    poses[:, :3, 3] /= size
    poses, evidence = _finder(head).refine(scene, poses, REFINE_SCALES)
    poses[:, :3, 3] *= size
    return Sighting(poses[evidence.argmax()], evidence.max())


def _overlap(one: Sighting, other: Sighting) -> bool:
    """Whether the two would be in the same head."""
    centres = [apply_pose(np.linalg.inv(face.pose), INSIDE_THE_HEAD) for face in (one, other)]
    return bool(lengths_of(centres[0] - centres[1]) < HEAD_WIDTH)


def _surface(cloud: KDTree, centres: Array, reach: float) -> Patches:
    patches = fit_patches(cloud, centres, reach, n_jobs=1)
    return patches.where(patches.neighbours >= 6)


def _seeds(scene: Patches) -> Array:
    """Well-spread points, by how round and how well supported the surface is around them."""
    tree = KDTree(scene.points)
    seeds = np.unique(tree.query(voxel_means(scene.points, SEED_SPACING), n_jobs=1)[1])
    around = fit_patches(tree, scene.points[seeds], BLANK_REACH, n_jobs=1)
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
def _finder(anatomy: Anatomy) -> ShapeFinder:
    sheet = anatomy.surface(1.5)
    outwards = np.cross(np.gradient(sheet, axis=1), np.gradient(sheet, axis=0)).reshape(-1, 3)
    head = KDTree(voxel_means(sheet.reshape(-1, 3), FINE))

    def sample(spacing: float, reach: float) -> Patches:
        centres, sides = voxel_means_with(sheet.reshape(-1, 3), outwards, spacing)
        return fit_patches(head, centres, reach, sides, n_jobs=1)

    shape, voters = sample(3.0, FINE_REACH), sample(COARSE, COARSE_REACH)
    blank = sample(3.0, BLANK_REACH).normals
    return ShapeFinder(
        shape, blank, _weights(shape.points), voters.where(_weights(voters.points) > 0), PAIR_REACH
    )


def _weights(points: Array) -> Array:
    """Highest on the nose, which is rigid and distinctive; none where hair and neck begin."""
    x, y, z = points.T
    on_face = (np.hypot(x / 70, (y - 3) / 82) < 1) & (z > -85)
    return on_face * (0.5 + np.exp(-(((x / 35) ** 2 + ((y - 10) / 40) ** 2) ** 2)))
