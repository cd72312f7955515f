"""The fusion rules of both papers. Each is an opinion per expert, and a way to pool opinions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_choice, as_count, as_length, as_numbers, median_of
from face3dx.errors import InputError
from face3dx.fusion.opinions import confidence, earned, evidence, logarithms
from face3dx.fusion.ranking import class_distances, class_sums

TIE_BREAK = 1e-4  # small enough to change no order of votes


@dataclass(frozen=True)
class Fusion:
    """A fusion rule, which is called on normalised (experts, probes, gallery) distances.

    It gives (probes, classes) distances, in which ties stay ties. NaN is an expert with no opinion,
    and a class that no expert has an opinion on gets infinity.

    Parameters
    ----------
    rule : str
        One of `RULES`.
    top : int, optional
        How many of each expert's places the rules that rank look at. By default, all.
    power : float
        To which RANK-SUM raises ranks.
    instances : bool
        Rank gallery scans instead of classes. A class collects what all its scans earn.
    """

    rule: str = "SUM"
    top: int | None = None
    power: float = 1.0
    instances: bool = False

    def __post_init__(self) -> None:
        as_choice(self.rule, "rule", RULES)
        as_length(self.power, "power")
        if self.top is not None:
            as_count(self.top, "top")
        elif self.rule == "CONSENSUS":
            raise InputError("CONSENSUS needs top, the size of each expert's combination set")

    def __call__(
        self,
        distances: ArrayLike,
        labels: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> Array:
        """Fuse.

        Parameters
        ----------
        distances : (experts, probes, gallery) array
            On one scale, as `min_max` or `z_score` gives them.
        labels : array, optional
            The class of each gallery scan. Without them, each column is a class.
        weights : array, optional
            Of each expert. In the rules that do not add, only a weight of 0 matters.

        Returns
        -------
        (probes, classes) array
            Lower is more alike. The classes are in the sorted order of their labels.
        """
        return self.pool(self.opinions(distances, labels), weights)

    def opinions(self, distances: ArrayLike, labels: ArrayLike | None = None) -> Array:
        """The costly half, one row for each expert. A search over ensembles does it once."""
        distances = as_numbers(distances, "distances", None)
        if distances.ndim != 3 or not distances.shape[0] or not distances.shape[2]:
            raise InputError("distances must have the shape (experts, probes, gallery)")
        classes = np.arange(distances.shape[2]) if labels is None else np.asarray(labels)
        if classes.shape != distances.shape[2:]:
            raise InputError("there must be one label for each gallery scan")
        classes = np.unique(classes, return_inverse=True)[1]
        opinion = RULES[self.rule][0]
        return np.array([opinion(self, 1.0 * expert, classes) for expert in distances])

    def pool(self, opinions: Array, weights: ArrayLike | None = None) -> Array:
        """Weights apply to the rules that add; in the others, only a weight of 0 matters."""
        shares = np.ones(len(opinions)) if weights is None else as_numbers(weights, "weights")
        if shares.shape != (len(opinions),) or not (shares >= 0).all() or not shares.any():
            raise InputError("there must be one weight for each expert, and one above 0")
        weighted = [(opinions[expert], shares[expert]) for expert in np.flatnonzero(shares)]
        fused = RULES[self.rule][1](weighted)
        return np.where(np.isnan(fused), np.inf, fused)


Weighted = list[tuple[Array, float]]


def _distances(fusion: Fusion, distances: Array, labels: Array) -> Array:
    return class_distances(distances, labels)


def _logarithms(fusion: Fusion, distances: Array, labels: Array) -> Array:
    return logarithms(class_distances(distances, labels))


def _evidence(fusion: Fusion, distances: Array, labels: Array) -> Array:
    return evidence(class_distances(distances, labels))


def _earned(fusion: Fusion, distances: Array, labels: Array, rank_points: Array) -> Array:
    if fusion.instances:
        return class_sums(earned(distances, rank_points), labels)
    return earned(class_distances(distances, labels), rank_points)


def _ranks(fusion: Fusion, distances: Array, labels: Array) -> Array:
    """Outside the top N, the rank is N + 1. Each place inside earns its margin over that."""
    candidates = len(labels) if fusion.instances else labels.max() + 1
    costs = np.arange(1.0, min(fusion.top or candidates, candidates) + 2) ** fusion.power
    return costs[-1] - _earned(fusion, distances, labels, costs[-1] - costs[:-1])


def _first_choice(fusion: Fusion, distances: Array, labels: Array) -> Array:
    return -earned(class_distances(distances, labels), np.ones(1))


def _combination_set(fusion: Fusion, distances: Array, labels: Array) -> Array:
    return -_earned(fusion, distances, labels, np.ones(min(fusion.top or 1, len(labels))))


def _first_choice_then_next(fusion: Fusion, distances: Array, labels: Array) -> Array:
    """Second places count only between equal first places, and so on."""
    rank_points = 2.0 ** (-6 * np.arange(min(fusion.top or 1, len(labels))))
    return -_earned(fusion, distances, labels, rank_points)


def _vote_and_confidence(fusion: Fusion, distances: Array, labels: Array) -> Array:
    votes = -_first_choice(fusion, distances, labels)
    return np.array([votes, votes * confidence(class_distances(distances, labels))[:, None]])


def _confidence(fusion: Fusion, distances: Array, labels: Array) -> Array:
    return -_vote_and_confidence(fusion, distances, labels)[1]


def _mean(weighted: Weighted) -> Array:
    """It ranks as the sum does, but stays fair when an expert sits out."""
    total, weights = np.zeros(weighted[0][0].shape), np.zeros(())
    for opinion, weight in weighted:
        silent = np.isnan(opinion)
        if silent.any():
            total += weight * np.where(silent, 0, opinion)
            weights = weights + weight * ~silent
        else:
            total += opinion if weight == 1 else weight * opinion
            weights = weights + weight
    return total / np.where(weights > 0, weights, np.nan)


def _least(weighted: Weighted) -> Array:
    return np.fmin.reduce([opinion for opinion, _ in weighted])


def _greatest(weighted: Weighted) -> Array:
    return np.fmax.reduce([opinion for opinion, _ in weighted])


def _median(weighted: Weighted) -> Array:
    return median_of(np.sort(np.stack([opinion for opinion, _ in weighted], axis=-1)))


def _votes_then_confidence(weighted: Weighted) -> Array:
    votes, confidences = _mean(weighted)
    return -votes - TIE_BREAK * confidences / np.where(votes > 0, votes, 1)


RULES: dict[str, tuple[Callable[[Fusion, Array, Array], Array], Callable[[Weighted], Array]]] = {
    "EVIDENCE": (_evidence, _mean),
    # 2008, section VI
    "MIN": (_distances, _least),
    "MAX": (_distances, _greatest),
    "MEDIAN": (_distances, _median),
    "SUM": (_distances, _mean),
    "PROD": (_logarithms, _mean),
    "BORDA": (_ranks, _mean),
    "PLUR": (_first_choice, _mean),
    "HC": (_confidence, _least),
    "MOD-PLUR": (_vote_and_confidence, _votes_then_confidence),
    # 2005, section 3
    "CONSENSUS": (_combination_set, _mean),
    "RANK-SUM": (_ranks, _mean),
    "HIGHEST-RANK": (_first_choice_then_next, _mean),
}
