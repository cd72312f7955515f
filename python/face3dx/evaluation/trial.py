"""One fold's distances, with the truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from face3dx.arrays import Array
from face3dx.evaluation.metrics import ranks
from face3dx.evaluation.protocols import Split
from face3dx.fusion import class_distances, nearest_class
from face3dx.matching import Matches, Model


@dataclass(frozen=True, eq=False)
class Trial:
    """The candidates are the enrolled subjects or, where the split has pairs, single scans."""

    split: Split
    subjects: Array  # of every scan of the dataset
    enrolled: Array  # for each gallery scan of the split, whether it could be used
    model: Model
    matches: Matches
    as_strangers: Matches  # had each probe's subject been neither enrolled nor in the cohort
    lowest_rate: float
    errors: Mapping[int, str]  # by scan, of the probes and of the gallery
    sizes: Mapping[str, int]  # of each expert's vectors

    @property
    def probe_subjects(self) -> Array:
        return self.subjects[self.split.probes]

    @cached_property
    def labels(self) -> Array:
        """The candidate that each usable gallery scan belongs to."""
        return self.people if self.split.pairs is None else np.arange(len(self.people))

    @cached_property
    def people(self) -> Array:
        return np.unique(self.subjects[self.split.gallery[self.enrolled]], return_inverse=True)[1]

    @property
    def fused(self) -> Array:
        """(probes, candidates)"""
        return self.matches.fused if self.split.pairs is None else self.matches.by_scan

    @cached_property
    def one_to_one(self) -> Array:
        """The same for verification, where an impostor is a stranger to the gallery."""
        theirs = self.as_strangers.fused if self.split.pairs is None else self.as_strangers.by_scan
        return np.where(self.genuine, self.fused, theirs)

    @cached_property
    def candidates(self) -> Array:
        """The subject of each."""
        first = np.unique(self.labels, return_index=True)[1]
        return self.subjects[self.split.gallery[self.enrolled][first]]

    @cached_property
    def genuine(self) -> Array:
        """(probes, candidates)"""
        return same_subject(self.probe_subjects, self.candidates)

    @cached_property
    def compared(self) -> Array:
        """(probes, candidates): what the protocol asks to compare."""
        if self.split.pairs is None:
            return np.ones(self.genuine.shape, bool)
        return self.split.pairs[:, self.enrolled]

    @cached_property
    def mates(self) -> Array:
        """How many genuine comparisons the protocol gives each probe, failed ones included."""
        same = same_subject(self.probe_subjects, self.subjects[self.split.gallery])
        return (
            same.any(axis=1).astype(int)
            if self.split.pairs is None
            else (same & self.split.pairs).sum(1)
        )

    @property
    def mated(self) -> Array:
        return self.mates > 0

    @property
    def experts(self) -> list[str]:
        """Those that had an opinion on any probe."""
        return [name for name, values in self.matches.experts.items() if not np.isnan(values).all()]

    def ranks(self, expert: str | None = None) -> Array:
        """Of the probes whose subject has a gallery scan, by one expert or fused."""
        distances = self.fused
        if expert is not None:
            values = self.matches.experts.get(expert)
            if values is None:
                return np.full(self.mated.sum(), np.inf)
            distances = class_distances(values, self.labels)
        return ranks(distances, self.genuine)[self.mated]

    def predicted(self) -> Array:
        names, classes = np.unique(self.candidates, return_inverse=True)
        nearest = nearest_class(class_distances(self.fused, classes))
        return np.array([*names, None], dtype=object)[nearest]


def same_subject(rows: Array, columns: Array) -> Array:
    numbers = np.unique(np.concatenate([rows, columns]), return_inverse=True)[1]
    return numbers[: len(rows), None] == numbers[len(rows) :]
