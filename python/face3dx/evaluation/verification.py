"""Verification and open-set figures of trials in which every pair was scored in full."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from face3dx.arrays import Array
from face3dx.evaluation.metrics import Roc, accepted
from face3dx.evaluation.statistics import Estimate, bootstrap
from face3dx.evaluation.trial import Trial

FALSE_ACCEPT_RATES = (0.1, 0.01, 0.001, 0.0001)
CURVE_POINTS = 300


@dataclass(frozen=True)
class Rates:
    """Points on a curve of the scored pairs, not the results of a threshold chosen beforehand.

    Attributes
    ----------
    genuine, impostor : int
        How many comparisons there were.
    equal_error_rate : Estimate
        A `value`, and the `low` and `high` ends of its 95% interval.
    true_accept_at : dict of Estimate
        By false-accept rate, as far as there are impostors enough to measure it.
    false_accept, false_reject : list of float
        The ROC and DET curves.
    """

    genuine: int
    impostor: int
    equal_error_rate: Estimate
    true_accept_at: dict[str, Estimate]
    false_accept: list[float]
    false_reject: list[float]


Sample = tuple[Array, Array]  # distances, and the number of the probe's subject for each


def verification(trials: Sequence[Trial]) -> Rates | None:
    return _rates(*_comparisons(trials))


def fused_distances(trials: Sequence[Trial]) -> tuple[Array, Array]:
    """Of the genuine and of the impostor pairs, as the error rates count them."""
    genuine, impostor = ([part[0] for part in parts] for parts in _comparisons(trials))
    return np.concatenate(genuine), np.concatenate(impostor)


def _comparisons(trials: Sequence[Trial]) -> tuple[list[Sample], list[Sample]]:
    """A genuine pair that failed is a false rejection. A failed impostor pair earns no credit."""
    genuine, impostor = list[Sample](), list[Sample]()
    for trial, people in zip(trials, _people(trials), strict=True):
        scored = trial.compared & np.isfinite(trial.one_to_one)
        for samples, mask in (
            (genuine, scored & trial.genuine),
            (impostor, scored & ~trial.genuine),
        ):
            samples.append((trial.one_to_one[mask], np.repeat(people, mask.sum(axis=1))))
        failed = np.repeat(people, trial.mates - (scored & trial.genuine).sum(axis=1))
        genuine.append((np.full(len(failed), np.inf), failed))
    return genuine, impostor


def open_set(trials: Sequence[Trial]) -> Rates | None:
    """A search counts as right if it accepts the right subject at rank 1.

    Every probe is also a stranger: it is searched for again without its subject's scans.
    """
    enrolled, strangers = [], []
    for trial, people in zip(trials, _people(trials), strict=True):
        nearest = trial.fused.min(axis=1)[trial.mated]
        enrolled.append((np.where(trial.ranks() == 1, nearest, np.inf), people[trial.mated]))
        nearest = np.where(trial.genuine, np.inf, trial.one_to_one).min(axis=1)
        strangers.append((nearest[np.isfinite(nearest)], people[np.isfinite(nearest)]))
    return _rates(enrolled, strangers)


def _people(trials: Sequence[Trial]) -> list[Array]:
    numbers = np.unique(trials[0].subjects, return_inverse=True)[1]
    return [numbers[trial.split.probes] for trial in trials]


def _rates(genuine_parts: list[Sample], impostor_parts: list[Sample]) -> Rates | None:
    genuine, impostor = (
        [np.concatenate(column) for column in zip(*parts, strict=True)]
        for parts in (genuine_parts, impostor_parts)
    )
    if not len(genuine[0]) or not len(impostor[0]):
        return None
    roc = Roc.of(genuine[0], impostor[0])
    kept = np.unique(np.linspace(0, len(roc.thresholds) - 1, CURVE_POINTS).round().astype(int))
    # The last threshold accepts everything, and so counts the comparisons.
    thresholds = np.r_[roc.thresholds[kept], np.inf]
    counts = np.array(
        [
            [
                accepted(np.sort(values[owners == person]), thresholds)
                for values, owners in (genuine, impostor)
            ]
            for person in np.union1d(genuine[1], impostor[1])
        ]
    )

    def estimate(figure: Callable[[Roc], float]) -> Estimate:
        def resampled(sums: Array) -> float:
            right, wrong = sums.reshape(2, -1)
            if not right[-1] or not wrong[-1]:
                return np.nan
            return figure(Roc(thresholds[:-1], wrong[:-1] / wrong[-1], 1 - right[:-1] / right[-1]))

        return bootstrap(resampled, counts.reshape(len(counts), -1), figure(roc))

    return Rates(
        genuine=len(genuine[0]),
        impostor=len(impostor[0]),
        equal_error_rate=estimate(lambda curve: curve.equal_error_rate),
        true_accept_at={
            f"{rate:g}": estimate(partial(Roc.verification_rate, false_accept_rate=rate))
            for rate in FALSE_ACCEPT_RATES
            if rate * len(impostor[0]) >= 1
        },
        false_accept=roc.false_accept[kept].tolist(),
        false_reject=roc.false_reject[kept].tolist(),
    )
