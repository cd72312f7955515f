"""Error rates from distances. Infinity is a comparison that failed, and is never accepted."""

from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array


def ranks(distances: Array, genuine: Array) -> Array:
    """Where each probe's own subject comes among (probes, candidates); infinity if nowhere.

    A stranger at an equal distance comes first, so a tie is not a hit.
    """
    own = np.fmin.reduce(np.where(genuine, distances, np.nan), axis=1, initial=np.inf)
    return np.where(np.isfinite(own), 1 + ((distances <= own[:, None]) & ~genuine).sum(1), np.inf)


def cmc(probe_ranks: Array, longest: int) -> Array:
    """Rank-1 to rank-`longest`."""
    return np.searchsorted(np.sort(probe_ranks), np.arange(1, longest + 1), "right") / len(
        probe_ranks
    )


@dataclass(frozen=True, eq=False)
class Roc:
    """The rates when distances up to each threshold are accepted, from none to all.

    The DET curve is `false_accept` against `false_reject`.
    """

    thresholds: Array
    false_accept: Array
    false_reject: Array

    @classmethod
    def of(cls, genuine: Array, impostor: Array) -> Roc:
        """Both must have at least one distance. Only the curve's corners are kept."""
        genuine, impostor = np.sort(genuine), np.sort(impostor)
        steps = genuine[np.isfinite(genuine)]
        before = impostor.searchsorted(np.append(steps, np.inf)) - 1
        thresholds = np.unique(np.r_[-np.inf, steps, impostor[before[before >= 0]]])
        return cls(
            thresholds,
            accepted(impostor, thresholds) / len(impostor),
            1 - accepted(genuine, thresholds) / len(genuine),
        )

    @property
    def equal_error_rate(self) -> float:
        """Where the curve, with straight lines between its corners, crosses the diagonal."""
        false_accept = np.r_[self.false_accept, 1]
        false_reject = np.r_[self.false_reject, self.false_reject[-1]]
        return float(np.interp(0, false_accept - false_reject, false_reject))

    def verification_rate(self, false_accept_rate: float) -> float:
        """The best that any threshold reaches with at most this false-accept rate."""
        return float(
            1 - self.false_reject[self.false_accept <= false_accept_rate * (1 + 1e-9)].min()
        )


def accepted(ordered: Array, thresholds: Array) -> Array:
    return np.searchsorted(ordered, thresholds, "right")
