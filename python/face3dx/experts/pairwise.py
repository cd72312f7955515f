"""Experts that align two faces to each other, which is too slow for a whole large gallery."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.registration import Face
from face3dx.threads import in_threads


class PairwiseExpert(ABC):
    """One alignment can give several distances; `weights` names them, with their say in fusion."""

    @property
    @abstractmethod
    def weights(self) -> Mapping[str, float]: ...

    @abstractmethod
    def describe(self, face: Face) -> Array:
        """All that is kept of a face, as one array of any length."""

    @abstractmethod
    def prepare(self, description: Array) -> Any:
        """What is built once for a face, however many it is compared with."""

    @abstractmethod
    def compare(self, probe: Any, enrolled: Sequence[Any]) -> Array:
        """(enrolled, distances); NaN where the pair gives no evidence."""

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
        n_jobs: int | None,
    ) -> dict[str, Array]:
        """Each distance as (probes, gallery), with NaN for the pairs that are not `wanted`."""
        distances = np.full((len(self.weights), *wanted.shape), np.nan, np.float32)

        def fill(row: int) -> None:
            columns, description = np.flatnonzero(wanted[row]), probes[row]
            if description is not None and len(columns):
                enrolled = [gallery[column] for column in columns.tolist()]
                distances[:, row, columns] = self.compare(self.prepare(description), enrolled).T

        list(in_threads(fill, range(len(probes)), n_jobs))
        return dict(zip(self.weights, distances, strict=True))
