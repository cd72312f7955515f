"""The second stage: align the probe to each candidate, and compare what both scans saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array, dots
from face3dx.experts.pairwise import PairwiseExpert
from face3dx.geometry import KDTree, apply_pose, icp, voxel_means
from face3dx.registration import Face
from face3dx.representations.measured import SPACING, measured_surface

# Millimetres.
ICP_SPACING, FURTHEST_PAIR = 7.0, 8.0
FINEST_GAP = 0.5  # below which even clean scans of one person differ
TURN = 0.15  # radians between two normals that half agree
FEWEST_POINTS = 50  # less shared surface than this counts as disagreement


@dataclass(frozen=True, eq=False)
class _Surface:
    tree: KDTree
    normals: Array
    facing: Array
    sparse: Array  # the points that drive the alignment
    noise: float


@dataclass(frozen=True)
class Realignment(PairwiseExpert):
    """How much of the shared surface fails to agree: in place (GAP), and in slope (SLOPE).

    Each point's say is bounded, so that an expression or a hand spoils only its own part.
    """

    gap: float = 1.0
    slope: float = 1.0

    @property
    def weights(self) -> Mapping[str, float]:
        return {"ICP-GAP": self.gap, "ICP-SLOPE": self.slope}

    def describe(self, face: Face) -> Array:
        surface = measured_surface(face)
        return np.column_stack([surface, np.full(len(surface), face.noise, np.float32)])

    def prepare(self, description: Array) -> _Surface | None:
        if len(description) < FEWEST_POINTS:
            return None
        points, normals, facing, noise = np.split(description.astype(np.float64), [3, 6, 7], axis=1)
        sparse = voxel_means(points, ICP_SPACING)
        return _Surface(KDTree(points), normals, facing[:, 0], sparse, noise[0, 0])

    def compare(self, probe: _Surface | None, enrolled: Sequence[_Surface | None]) -> Array:
        return np.array(
            [_misfit(probe, other) if probe and other else [np.nan] * 2 for other in enrolled]
        )


def _misfit(probe: _Surface, other: _Surface) -> Array:
    gap = max(FINEST_GAP, 1.1 * max(probe.noise, other.noise))
    pose = np.eye(4)
    for scale, steps in ((4 * gap, 3), (1.7 * gap, 5)):
        pose = icp(
            probe.sparse,
            other.tree,
            pose,
            "plane",
            steps,
            max_distance=FURTHEST_PAIR,
            n_jobs=1,
            target_normals=other.normals,
            robust_scale=scale,
        ).transform
    sums = _agreement(probe, other, pose, gap) + _agreement(other, probe, np.linalg.inv(pose), gap)
    return 1 - sums[:2] / max(sums[2], FEWEST_POINTS)


def _agreement(source: _Surface, target: _Surface, pose: Array, gap: float) -> Array:
    """Weighted sums of agreement in place, of agreement in slope, and of the weights."""
    points, normals = (
        apply_pose(pose, source.tree.points[::2]),
        source.normals[::2] @ pose[:3, :3].T,
    )
    distances, nearest = target.tree.query(points, n_jobs=1)
    opposite = target.normals.take(nearest, axis=0)
    across = dots(target.tree.points.take(nearest, axis=0) - points, opposite) ** 2
    # A point whose partner lies to its side, not over it, is beyond what the other scan saw.
    shared = distances**2 - across < SPACING**2 + 0.1 * across
    weights = shared * source.facing[::2] * target.facing[nearest]
    turns = 2 - 2 * dots(normals, opposite)
    return (
        np.array([1 / (1 + across / gap**2), 1 / (1 + turns / TURN**2), np.ones(len(turns))])
        @ weights
    )
