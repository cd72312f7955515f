"""How unlikely a stranger is to come as near as a candidate did.

A probe's distances to known strangers show what chance gives for that very probe, whatever its
noise, pose or colour. Pairs of different people then show how often a lead over them is luck.
"""

import numpy as np
from scipy.special import ndtri

from face3dx.arrays import Array

FEWEST_STRANGERS = 2
QUORUM = 0.6  # of the strangers, that an expert must have an opinion on to be heard
NEAR_ZERO = 0.1  # of an expert's usual distance; keeps its logarithm finite
LEAST_SPREAD = 0.03  # of those logarithms; a few strangers can agree by accident
PRIOR_STRANGERS = 20  # the pairs' spread counts as much as this many of the probe's own strangers
OVERFIT = 2.5  # how much more a probe's distances vary than those that an expert was fitted to
CONVICTION = 0.5  # how much more than its lead a sure expert counts, as in the rule EVIDENCE
NO_STRANGER, SAME_FACE = 3.5, 5.5  # leads that say a stranger may be, or is, the same person
TAIL = 2  # leads for each person, or 1% of all, to which the tail is fitted
MARGIN, FEW_MARGIN = 0.05, 0.2  # widen the tail; the second, over the root of the number of people

FAR, FAR_MARGIN = 3.3, 0.03  # real tails are heavier: a margin for each deviation beyond the pairs


class Calibration:
    """From the (experts, people, people) distances between one scan of each of some people.

    The first `fitted` experts learned from these very people, and have spaced them more evenly
    than they will any probe.
    """

    def __init__(self, pairs: Array, weights: Array, fitted: int = 0) -> None:
        self.people, self._weights = pairs.shape[1], weights
        self._rows = np.where(np.eye(self.people, dtype=bool), np.nan, pairs)
        self._widths: dict[bytes, float] = {}
        usual = _mean(self._rows.reshape(len(pairs), -1))
        self._offsets = NEAR_ZERO * np.where(usual > 0, usual, 1)
        logs = np.log(self._rows + self._offsets[:, None])
        squares = ((logs - _mean(logs)) ** 2).reshape(len(pairs), -1)
        self._usual, spreads = _mean(logs.reshape(len(pairs), -1)), _mean(squares)
        for _ in range(2):  # without twins
            spreads = _mean(np.where(squares < 16 * spreads, squares, np.nan))
        self._variances = spreads if self.people > FEWEST_STRANGERS + 1 else np.nan * spreads
        self._for_probes = self._variances.copy()
        self._for_probes[:fitted] *= OVERFIT

    def leads(self, distances: Array, is_stranger: Array) -> Array:
        """By how many deviations each column of a probe's (experts, scans) beats the strangers.

        A column that is one of them is measured against the rest. NaN if there are too few.
        """
        return self._among_strangers(distances, is_stranger, self._for_probes)

    def _among_strangers(self, distances: Array, is_stranger: Array, usual: Array) -> Array:
        leads = self._leads(distances, is_stranger, usual)
        # The probe's own subject, or a twin, would pass for a wide spread among the strangers.
        sure = is_stranger & ~(leads > NO_STRANGER)
        return leads if sure.sum() == is_stranger.sum() else self._leads(distances, sure, usual)

    def foreignness(self, distances: Array) -> float:
        """By how many deviations a face is further from these people than is usual among them."""
        logs = _mean(np.log(distances + self._offsets))
        shifts = ((logs - self._usual) / np.sqrt(self._variances + LEAST_SPREAD**2))[:, 0]
        say = self._weights * np.isfinite(shifts)
        return float(np.nan_to_num(shifts) @ say / say.sum()) if say.any() else np.inf

    def width(self, heard: Array) -> float:
        """Strangers' leads by these experts fall off as a normal law with this deviation does."""
        if (key := heard.tobytes()) not in self._widths:
            margin = 1 + MARGIN + FEW_MARGIN / max(self.people, 1) ** 0.5
            self._widths[key] = margin * self._fitted_width(heard)
        return self._widths[key]

    def _fitted_width(self, heard: Array) -> float:
        rows = np.where(heard[:, None, None], self._rows, np.nan).swapaxes(0, 1)
        each = [self._among_strangers(r, np.isfinite(r).any(axis=0), self._variances) for r in rows]
        leads = np.ravel(each)
        leads = np.sort(leads[leads < SAME_FACE])[::-1]
        top = leads[: min(len(leads) // 8, max(TAIL * self.people, len(leads) // 100))]
        if len(top) < max(1, TAIL * self.people):
            return 1.0  # too few to show a tail, so it is taken to be that of one expert
        expected = -ndtri((np.arange(len(top)) + 0.5) / len(leads))
        return float(top @ expected / (expected @ expected))

    def _leads(self, distances: Array, is_stranger: Array, usual: Array) -> Array:
        """`usual` is each expert's variance in the pairs."""
        logs = np.log(distances + self._offsets, dtype=np.float64)
        counted = np.isfinite(logs) & is_stranger
        own = np.where(counted, logs, 0)
        count = counted.sum(axis=1, keepdims=True) - counted
        heard = np.isfinite(logs) & (
            count >= np.maximum(FEWEST_STRANGERS, QUORUM * (is_stranger.sum() - 1))
        )
        count = np.maximum(count, FEWEST_STRANGERS)
        means = (own.sum(axis=1, keepdims=True) - own) / count
        scatter = (own**2).sum(axis=1, keepdims=True) - own**2 - count * means**2
        prior = PRIOR_STRANGERS * np.isfinite(usual)
        variances = (scatter + prior * np.nan_to_num(usual)) / (count - 1 + prior)
        z = (means - logs) / np.sqrt(np.maximum(variances, LEAST_SPREAD**2) * (1 + 1 / count))

        say = self._weights[:, None] * heard
        evidence = np.where(heard, z + CONVICTION * np.maximum(z - 1, 0) ** 2, 0)
        fused = (say * evidence).sum(axis=0) / np.where(say.any(axis=0), say.sum(axis=0), np.nan)
        # Back to deviations: the lead that, from every expert, would give this evidence.
        beyond = (np.sqrt(1 + 4 * CONVICTION * np.maximum(fused - 1, 0)) - 1) / (2 * CONVICTION)
        return np.minimum(fused, 1) + beyond


def _mean(values: Array) -> Array:
    """Of what is known along the last axis, which is kept."""
    known = np.isfinite(values)
    count = known.sum(axis=-1, keepdims=True)
    return np.where(known, values, 0).sum(axis=-1, keepdims=True) / np.where(count, count, np.nan)


def threshold(rate: float, comparisons: int) -> float:
    """The score, a lead over its width, that so many strangers reach with at most this chance."""
    normal = float(-ndtri(rate / comparisons))
    return normal * (1 + FAR_MARGIN * max(0, normal - FAR))


def lowest_rate(people: int) -> float:
    """Three errors among their comparisons with each other, the least that those could show."""
    return min(1.0, 3 / max(people * (people - 1), 1))


def people_needed(rate: float) -> int:
    return int(np.ceil(0.5 + np.sqrt(0.25 + 3 / rate)))
