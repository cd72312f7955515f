"""The one-to-one ICP matcher that the 2008 paper compares itself with (section VII-B)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array
from face3dx.experts.pairwise import Learned, PairwiseExpert
from face3dx.geometry import KDTree, icp, voxel_means
from face3dx.registration import Face

SPACING = 2.0  # mm: the paper keeps a quarter of the points


@dataclass(frozen=True)
class IcpBaseline(PairwiseExpert):
    """The error that is left after registering the probe's central face to the enrolled one.

    Parameters
    ----------
    weight : float
        In fusion.
    """

    weight: float = 1.0

    @property
    def weights(self) -> Mapping[str, float]:
        return {"ICP": self.weight}

    def describe(self, face: Face) -> Array:
        return voxel_means(face.points, SPACING).astype(np.float32)

    def prepare(self, description: Array) -> KDTree:
        return KDTree(description)

    def compare(self, probe: KDTree, enrolled: Sequence[KDTree], learned: Learned) -> Array:
        return np.array(
            [[icp(probe.points, tree, tolerance=1e-3, n_jobs=1).rmse] for tree in enrolled]
        )
