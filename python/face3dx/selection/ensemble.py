"""How well each subset of a set of experts does under one rule."""

from collections.abc import Iterable

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion import Fusion, nearest_class


class Ensemble:
    """Normalised (experts, probes, gallery) `distances`, and each probe's true class.

    Classes are numbered from 0 in the order of their `labels`; a truth of −1 is never hit.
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
        """For each probe, whether these experts (by default, all) name it when fused."""
        chosen = frozenset(range(len(self)) if experts is None else experts)
        if chosen not in self._hits:
            fused = self._fusion.pool(self._opinions, np.isin(np.arange(len(self)), list(chosen)))
            self._hits[chosen] = (nearest_class(fused) == self._truth) & (self._truth >= 0)
        return self._hits[chosen]

    def accuracy(self, experts: Iterable[int] | None = None) -> float:
        return float(self.hits(experts).mean())
