"""The enrolled scans as the matcher searches them, wherever they are kept."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from face3dx.arrays import Array
from face3dx.experts import Cohort, PairwiseExpert, Vectors
from face3dx.experts.pairwise import Learned
from face3dx.matching.template import Template
from face3dx.threads import batches, in_threads

COHORT = 256  # scans
MOST_LEARNED_FROM = 400  # scans, by a pairwise expert or a gallery
AT_ONCE = 128  # templates, as an exhaustive search could not hold them all


class Enrolled:
    """Their vectors are in memory. `template(i)` gives a scan's own, for the pairwise experts."""

    def __init__(self, template: Callable[[int], Template]) -> None:
        self.template = template
        self.labels, self.keys, self.sensors = np.empty(0, int), np.empty(0, int), np.empty((0, 2))
        self.vectors: dict[str, Vectors] = {}
        self._room: dict[str, Array] = {}
        self._cohort = Cohort(self.labels, self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def people(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    def extend(
        self, labels: Array, keys: Array, sensors: Array, vectors: Mapping[str, Vectors]
    ) -> None:
        """`labels` number the subjects from 0."""
        for name, more in vectors.items():
            known = self.vectors.get(name, Vectors(more.rows[:0], np.zeros(len(self), bool)))
            rows = self._appended(name, known.rows, more.rows)
            self.vectors[name] = Vectors(rows, np.append(known.present, more.present))
        self.labels, self.keys = np.append(self.labels, labels), np.append(self.keys, keys)
        self.sensors = np.vstack([self.sensors, sensors])
        scans = self._in_turns(np.arange(len(self)))
        if not np.array_equal(scans, self._cohort.scans):
            self._cohort = Cohort(scans, self.labels)
        self._cohort.labels = self.labels

    def cohort(self, without: int = -1) -> Cohort:
        """Everyone's first scan, then their second, and so on; with none of `without`."""
        if without not in self.labels[self._cohort.scans]:
            return self._cohort
        return Cohort(self._in_turns(np.flatnonzero(self.labels != without)), self.labels)

    def _in_turns(self, scans: Array) -> Array:
        keys = self.keys[scans]
        return scans[np.lexsort([keys, turns_of(keys, self.labels[scans])])[:COHORT]]

    def _appended(self, name: str, rows: Array, more: Array) -> Array:
        if not len(rows) or not len(more):
            return rows if len(rows) else more
        end = len(rows) + len(more)
        if end > len(self._room.get(name, ())):  # with room, so that one more costs little
            self._room[name] = np.resize(rows, (end + end // 4, *rows.shape[1:]))
        self._room[name][len(rows) : end] = more
        return self._room[name][:end]


def keys_of(digests: Iterable[bytes]) -> Array:
    """Numbers that order scans at random, but by their content alone."""
    return np.frombuffer(b"".join(digest[:8] for digest in digests), "<i8")


def turns_of(keys: Array, labels: Array) -> Array:
    """Each scan's place among its subject's, from 0."""
    order, turns = np.lexsort([keys, labels]), np.empty(len(keys), int)
    turns[order] = np.arange(len(keys)) - np.searchsorted(labels[order], labels[order])
    return turns


def training_scans(keys: Array, labels: Array) -> Array:
    """Two of each person who has several, then two more, and so on. Single scans come last."""
    first = np.full(labels.max(initial=0) + 1, np.iinfo(keys.dtype).max)
    np.minimum.at(first, labels, keys)
    single = np.bincount(labels)[labels] == 1
    order = np.lexsort([keys, first[labels], turns_of(keys, labels) // 2, single])
    return order[:MOST_LEARNED_FROM]


def compare_pairwise(
    expert: PairwiseExpert,
    probes: Sequence[Template],
    template: Callable[[int], Template],
    wanted: Array,
    learned: Learned,
    n_jobs: int | None,
) -> dict[str, Array]:
    """Each distance and quality as (probes, scans), with NaN where it is not `wanted`."""
    names = [*expert.weights, *expert.qualities]
    found = np.full((len(names), *wanted.shape), np.nan, np.float32)

    def fill(row: int) -> None:
        probe = probes[row].prepared(expert)
        for scans in batches(np.flatnonzero(wanted[row] & (probe is not None)).tolist(), AT_ONCE):
            others = {i: o for i in scans if (o := template(i).prepared(expert)) is not None}
            if others:
                found[:, row, list(others)] = expert.compare(probe, [*others.values()], learned).T

    list(in_threads(fill, np.flatnonzero(wanted.any(axis=1)).tolist(), n_jobs))
    return dict(zip(names, found, strict=True))


def among(
    expert: PairwiseExpert, templates: Sequence[Template], learned: Learned, n_jobs: int | None
) -> dict[str, Array]:
    """Each pair once, below the diagonal."""
    pairs = np.tri(len(templates), k=-1, dtype=bool)
    return compare_pairwise(expert, templates, templates.__getitem__, pairs, learned, n_jobs)
