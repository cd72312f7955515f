"""How sure the figures are. Scans of one person are alike, so the person is the unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from face3dx.arrays import Array

RESAMPLES = 1000
LEVEL = 0.95


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float  # of the 95% interval
    high: float


def bootstrap(
    figure: Callable[[Array], float], counts: Array, value: float | None = None
) -> Estimate:
    """Resample the rows of `counts`, one for each subject. `figure` gets their column sums."""
    subjects = len(counts)
    # Sorted, so that the subjects' order and names cannot change the interval.
    counts = counts[np.lexsort(counts.T)].astype(float)
    draws = np.random.default_rng(0).multinomial(
        subjects, np.full(subjects, 1 / subjects), RESAMPLES
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        figures = [figure(sums) for sums in draws @ counts]
    low, high = np.nanquantile(figures, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    if subjects == 1:  # resampling one person changes nothing, which is not certainty
        low, high = 0, 1
    value = figure(counts.sum(axis=0)) if value is None else value
    # Resampling cannot find an error that was never seen; the exact binomial bound can.
    unseen = 1 - ((1 - LEVEL) / 2) ** (1 / subjects)
    low, high = min(low, value, 1 - unseen), max(high, value, unseen)
    return Estimate(float(value), float(low), float(high))


def rate(hits: Array, subjects: Array) -> Estimate:
    people = np.unique(subjects, return_inverse=True)[1]
    counts = np.c_[np.bincount(people, hits), np.bincount(people)]
    return bootstrap(lambda sums: sums[0] / sums[1], counts)


def deviation(values: Sequence[float]) -> float | None:
    """The sample deviation over folds, as the papers give it."""
    return float(np.std(values, ddof=1)) if np.size(values) > 1 else None


def paired_t_test(a: ArrayLike, b: ArrayLike) -> float | None:
    """The two-sided p value; None for fewer than two pairs."""
    differences = np.asarray(a, float) - np.asarray(b, float)
    if len(differences) < 2:
        return None
    if np.ptp(differences) < 1e-12:
        return float(abs(differences[0]) < 1e-12)
    return float(stats.ttest_1samp(differences, 0).pvalue)


@dataclass(frozen=True)
class Comparison:
    """Of two matchers on the same probes."""

    gain: float  # in rank-1, of the first over the second
    p_over_subjects: float | None
    p_over_folds: float | None

    @classmethod
    def of(cls, first: list[Array], second: list[Array], subjects: list[Array]) -> Comparison:
        """Each list has an array for each fold: the hits of the two, and the probes' subjects."""
        people = np.unique(np.concatenate(subjects), return_inverse=True)[1]
        by_fold = [[hits.mean() for hits in folds] for folds in (first, second)]
        by_subject = [
            np.bincount(people, np.concatenate(f)) / np.bincount(people) for f in (first, second)
        ]
        gain = float(np.mean(by_fold[0]) - np.mean(by_fold[1]))
        return cls(gain, paired_t_test(*by_subject), paired_t_test(*by_fold))
