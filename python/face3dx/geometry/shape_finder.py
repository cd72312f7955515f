"""Finding a known surface in a cloud, in any pose."""

from collections.abc import Sequence

import numpy as np

from face3dx import _core
from face3dx.arrays import Array, as_length
from face3dx.geometry.poses import from_core, to_core
from face3dx.geometry.surface import Patches


class ShapeFinder:
    """Point pairs vote for poses, robust steps refine them, and relief tells which is right.

    `shape` is dense and faces outwards. `blank` holds its normals with the relief smoothed
    away, and `weights` say how much each point counts in alignment (0 on an open border).
    `voters` is a sparse copy, whose pairs are up to `reach` long.

    Both methods return poses from the scene to the shape, and the evidence for each: the
    correlation of the two reliefs, times the root of the number of scene points that fit.
    """

    def __init__(
        self, shape: Patches, blank: Array, weights: Array, voters: Patches, reach: float
    ) -> None:
        self._core = _core.ShapeFinder(
            np.column_stack([_table(shape), blank, weights]),
            _table(voters),
            as_length(reach, "reach"),
        )

    def search(self, scene: Patches, seeds: Array, scales: Sequence[float]) -> tuple[Array, Array]:
        """The best pose that puts each seed on the shape, refined once for each robust scale."""
        table = self._core.search(_table(scene), seeds, np.array(scales, float))
        return from_core(table), table[:, -1]

    def refine(self, scene: Patches, poses: Array, scales: Sequence[float]) -> tuple[Array, Array]:
        table = self._core.refine(_table(scene), to_core(poses), np.array(scales, float))
        return from_core(table), table[:, -1]


def _table(patches: Patches) -> Array:
    return np.column_stack([patches.table[:, :6], patches.mean])
