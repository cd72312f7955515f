"""Grouping scans by person: agglomerative clustering with the calibrated score."""

from collections.abc import Iterable

import numpy as np

from face3dx.arrays import Array, unit_vectors
from face3dx.errors import InputError
from face3dx.files import PathLike
from face3dx.fusion.calibration import lowest_rate, threshold
from face3dx.matching import FaceLike, Matcher, Model, Templates, model_or_default
from face3dx.matching.decisions import attempt
from face3dx.matching.embedding import embeddings
from face3dx.matching.enrolled import keys_of
from face3dx.matching.template import extract_each
from face3dx.progress import track
from face3dx.rates import as_rate, percent
from face3dx.scans import as_sources
from face3dx.threads import in_threads, one_blas_thread

JOINING_RATE = 0.05  # looser than at a door, as a missed join is as wrong as a false one
NEIGHBOURS = 3  # of each group, by the embedding, that it is compared with in a round
FRAMES = 2  # of each group in a comparison: those nearest to the other
TILE = 1024  # groups whose distances to all others are held at a time


def cluster(
    scans: Iterable[FaceLike],
    model: Model | PathLike | None = None,
    false_match_rate: float = JOINING_RATE,
    n_jobs: int | None = -1,
) -> Array:
    """Group scans by person.

    Parameters
    ----------
    scans : list of Scan, Face or path
        Each shows one face, or the nearest is taken.
    model : Model or path, optional
        From `train`.
    false_match_rate : float
        How often a group may be joined to another person's. By default 0.05.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    (scans,) int array
        People are numbered from 0 as they first appear. A scan that fails is logged, and gets −1.
    """
    rate = as_rate(false_match_rate)
    return Collection(scans, model, n_jobs).labels(rate)


class Collection:
    """Scans that can be compared in groups. A group is an array of their numbers."""

    def __init__(
        self, scans: Iterable[FaceLike], model: Model | PathLike | None, n_jobs: int | None
    ) -> None:
        self.matcher, self.n_jobs = Matcher(model_or_default(model)), n_jobs
        experts, average = self.matcher.model.preset.experts, self.matcher.model.average
        if not self.matcher.model.experts:
            raise InputError("the model has no expert that gives a vector")
        results = extract_each(as_sources(scans), experts, average, "Registering", n_jobs)
        self.templates = Templates(average, results)
        self._all = self.templates[range(len(self.templates.usable))]
        with one_blas_thread():
            self.vectors = embeddings(self.matcher, self._all)
        self.usable = np.isfinite(self.vectors[:, 0])
        self._scores: dict[tuple[tuple[int, ...], ...], float] = {}

    def labels(self, rate: float) -> Array:
        """In each round, every group joins the best of its neighbours that it matches (Borůvka)."""
        sensors = np.reshape([template.sensor for template in self._all], (-1, 2))[self.usable]
        if (lowest := lowest_rate(self.matcher.model.calibration_for(sensors, 0)[0].pairs)) > rate:
            raise InputError(
                f"too few people calibrate a false-match rate of {percent(rate)}; the lowest is"
                f" {percent(lowest)}. Give a model that was trained on more."
            )
        scans = np.flatnonzero(self.usable)
        scans = scans[np.argsort(keys_of(self._all[scan].digest for scan in scans), kind="stable")]
        groups = list(scans[:, None])
        while len(groups) > 1 and len(joined := self._joined(groups, rate)) < len(groups):
            groups = joined
        labels = np.full(len(self.usable), -1)
        for label, group in enumerate(sorted(groups, key=min)):
            labels[group] = label
        return labels

    def scores(self, pairs: list[tuple[Array, Array]]) -> Array:
        """What `compare` gives for each pair of groups, before the veto.

        Their most alike scans are compared, so each that was passed over is a chance to err.
        """
        keys = [(self._nearest(a, b), self._nearest(b, a)) for a, b in pairs]
        new = [key for key in dict.fromkeys(keys) if key not in self._scores]
        with one_blas_thread():
            found = track(in_threads(self._score, new, self.n_jobs), len(new), "Comparing")
            self._scores.update(zip(new, found, strict=True))
        choices = [max(len(a) / FRAMES, 1) * max(len(b) / FRAMES, 1) for a, b in pairs]
        return np.array([self._scores[key] for key in keys]) - np.log10(choices)

    def _joined(self, groups: list[Array], rate: float) -> list[Array]:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        centres = unit_vectors(np.array([self.vectors[group].mean(axis=0) for group in groups]))
        count, near = len(groups), _neighbours(centres)
        pairs = [sorted((one, other)) for one, others in enumerate(near) for other in others]
        scores = self.scores([(groups[a], groups[b]) for a, b in pairs]).reshape(count, -1)
        joins = np.flatnonzero(scores.max(axis=1) >= threshold(rate, count - 1))
        edges = joins, near[joins, scores[joins].argmax(axis=1)]
        parts = connected_components(coo_array((np.ones(len(joins)), edges), (count, count)))[1]
        joined: dict[int, list[Array]] = {}
        for part, group in zip(parts.tolist(), groups, strict=True):
            joined.setdefault(part, []).append(group)
        return list(map(np.concatenate, joined.values()))

    def _nearest(self, group: Array, other: Array) -> tuple[int, ...]:
        likeness = self.vectors[group] @ self.vectors[other].mean(axis=0)
        return tuple(group[np.argsort(-likeness, kind="stable")[:FRAMES]].tolist())

    def _score(self, pair: tuple[tuple[int, ...], ...]) -> float:
        frames, references = (self.templates[scans] for scans in pair)
        enrolled = self.matcher.enrol(references, np.zeros(len(references), int))
        return float(
            np.nan_to_num(attempt(self.matcher, frames, enrolled).joint[0, 0], nan=-np.inf)
        )


def _neighbours(vectors: Array) -> Array:
    """(n, NEIGHBOURS) or fewer, the nearest first."""
    count, found = min(NEIGHBOURS, len(vectors) - 1), []
    for first in range(0, len(vectors), TILE):
        distances = -vectors[first : first + TILE] @ vectors.T
        np.fill_diagonal(distances[:, first:], np.inf)
        found.append(np.argpartition(distances, range(count), axis=1)[:, :count])
    return np.vstack(found)
