"""Experts that align two faces to each other, which is too slow for a whole large gallery."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.registration import Face
from face3dx.threads import in_threads

Learned = Mapping[str, Array]


class PairwiseExpert(ABC):
    """One alignment can give several distances; `weights` names them, with their say in fusion."""

    @property
    @abstractmethod
    def weights(self) -> Mapping[str, float]: ...

    @abstractmethod
    def describe(self, face: Face) -> Array | None:
        """All that is kept of a face, as one array of any length; or None to sit it out."""

    @abstractmethod
    def prepare(self, description: Array) -> Any:
        """What is built once for a face, however many it is compared with."""

    @abstractmethod
    def compare(self, probe: Any, enrolled: Sequence[Any], learned: Learned) -> Array:
        """(enrolled, distances); NaN where the pair gives no evidence."""

    def fit(self, read: Callable[[int], Array | None], labels: Array) -> Learned:
        """What `compare` should know, from the description `read(i)` of each labelled scan."""
        return {}

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def source(self) -> Hashable:
        return self

    def templates(self, descriptions: Iterable[Array | None]) -> list[Any]:
        return [None if rows is None else self.prepare(rows) for rows in descriptions]

    def distances(
        self,
        probes: Sequence[Array | None],
        gallery: Sequence[Any],
        wanted: Array,
        learned: Learned,
        n_jobs: int | None,
    ) -> dict[str, Array]:
        """Each distance as (probes, gallery), with NaN for the pairs that are not `wanted`."""
        distances = np.full((len(self.weights), *wanted.shape), np.nan, np.float32)
        wanted = wanted & np.array([templates is not None for templates in gallery], bool)

        def fill(row: int) -> None:
            columns, description = np.flatnonzero(wanted[row]), probes[row]
            if description is not None and len(columns):
                enrolled = [gallery[column] for column in columns.tolist()]
                distances[:, row, columns] = self.compare(
                    self.prepare(description), enrolled, learned
                ).T

        list(in_threads(fill, range(len(probes)), n_jobs))
        return dict(zip(self.weights, distances, strict=True))


def in_order_of_content(read: Callable[[int], Array | None], scans: Array) -> list[int]:
    """Those that have a description, so that a sample depends on no order or names."""
    sums = {
        scan: rows.sum(dtype=np.float64)
        for scan in scans.tolist()
        if (rows := read(scan)) is not None
    }
    return sorted(sums, key=sums.__getitem__)
