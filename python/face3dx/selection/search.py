"""Searching for a good subset of experts (2008, sections VIII-A and VIII-C)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

Subset = tuple[int, ...]


def floating_backward_search(accuracy: Callable[[Subset], float], experts: int) -> Subset:
    """SFBS: drop experts while that does no harm, and take back any that then help.

    Parameters
    ----------
    accuracy : callable
        From a tuple of experts' numbers to their accuracy, as `Ensemble.accuracy` is. Measure it on
        other people than those that the result is reported on.
    experts : int
        How many there are.

    Returns
    -------
    tuple of int
    """

    def rate(subset: set[int]) -> float:
        return accuracy(tuple(sorted(subset)))

    chosen = set(range(experts))
    while len(chosen) > 1:
        # Of equally good removals, the expert that is weakest alone goes.
        weakest = max(sorted(chosen), key=lambda expert: (rate(chosen - {expert}), -rate({expert})))
        if rate(chosen - {weakest}) < rate(chosen):
            break
        chosen.remove(weakest)
        discarded = sorted(set(range(experts)) - chosen)
        for expert in discarded if len(discarded) > 2 else ():
            if rate(chosen | {expert}) > rate(chosen):
                chosen.add(expert)
    return tuple(sorted(chosen))


def best_n(accuracies: ArrayLike, n: int) -> Subset:
    """Take the experts that are best alone.

    Parameters
    ----------
    accuracies : array
        Of each expert.
    n : int
        How many to take.

    Returns
    -------
    tuple of int
    """
    return tuple(sorted(np.argsort(-np.asarray(accuracies), kind="stable")[:n].tolist()))
