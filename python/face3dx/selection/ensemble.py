"""How well each subset of a set of experts does under one rule."""

from collections.abc import Iterable

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion import Fusion, nearest_class


class Ensemble:
    """How well each subset of some experts does under one rule. Results are cached.

    Parameters
    ----------
    distances : (experts, probes, gallery) array
        On one scale.
    truth : int array
        Each probe's class, numbered from 0 in the sorted order of `labels`. −1 is never hit.
    fusion : Fusion
        The rule.
    labels : array, optional
        The class of each gallery scan. Without them, each column is a class.
    """

    def __init__(
        self, distances: Array, truth: Array, fusion: Fusion, labels: Array | None = None
    ) -> None:
        self._fusion, self._truth = fusion, np.asarray(truth)
        self._opinions = fusion.opinions(distances, labels)
        self._hits: dict[frozenset[int], Array] = {}

    def __len__(self) -> int:
        return len(self._opinions)

    def hits(self, experts: Iterable[int] | None = None) -> Array:
        """Find the probes that some experts name when they are fused.

        Parameters
        ----------
        experts : list of int, optional
            Which to fuse. By default, all.

        Returns
        -------
        (probes,) bool array
        """
        chosen = frozenset(range(len(self)) if experts is None else experts)
        if chosen not in self._hits:
            fused = self._fusion.pool(self._opinions, np.isin(np.arange(len(self)), list(chosen)))
            self._hits[chosen] = (nearest_class(fused) == self._truth) & (self._truth >= 0)
        return self._hits[chosen]

    def accuracy(self, experts: Iterable[int] | None = None) -> float:
        """Measure the rank-1 of some experts when they are fused.

        Parameters
        ----------
        experts : list of int, optional
            Which to fuse. By default, all.

        Returns
        -------
        float
        """
        return float(self.hits(experts).mean())
