"""Putting different matchers' distances on one scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array

TRAINING_WEIGHT = 4  # in gallery scans; it matters only in very small galleries


@dataclass(frozen=True)
class ScoreRange:
    """What one matcher's distances were like between training scans.

    Attributes
    ----------
    low, high : float
        The least and the greatest.
    mean, deviation : float
        Of those between different people.
    """

    low: float = 0.0
    high: float = 1.0
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def of(cls, distances: Array, labels: Array) -> ScoreRange:
        """Measure it. Without two scans of anyone, the range starts at 0.

        Parameters
        ----------
        distances : (scans, scans) array
            Between all pairs of training scans.
        labels : array
            Whose each scan is.

        Returns
        -------
        ScoreRange
        """
        known = np.isfinite(distances) & ~np.eye(len(labels), dtype=bool)
        same = labels[:, None] == labels
        everything, strangers = distances[known], distances[known & ~same].astype(np.float64)
        if not everything.any():
            return cls()
        low = everything.min() if (known & same).any() and np.ptp(everything) > 0 else 0
        mean = strangers.mean() if strangers.size else everything.max()
        # A few people give no idea of the spread, and could make it 0.
        deviation = max(strangers.std() if strangers.size else 0, 0.05 * everything.max())
        return cls(float(low), float(everything.max()), float(mean), float(deviation))


def min_max(distances: Array, training: ScoreRange) -> Array:
    """Scale one matcher's distances so that its training range runs from 0 to 1.

    Parameters
    ----------
    distances : array
        One matcher's.
    training : ScoreRange
        From `ScoreRange.of`.

    Returns
    -------
    array
        A probe's distances may fall outside that range.
    """
    return (distances - training.low) / (training.high - training.low)


def z_score(distances: Array, training: ScoreRange | None = None) -> Array:
    """In deviations from each probe's mean distance to the gallery, nearly all of it strangers.

    A noisy probe is far from everyone; this takes that out. It looks at no other probe.

    Parameters
    ----------
    distances : (..., gallery) array
        One matcher's.
    training : ScoreRange, optional
        Steadies the mean and the deviation in a very small gallery.

    Returns
    -------
    array
    """
    known = np.isfinite(distances)
    prior, weight = (training, TRAINING_WEIGHT) if training else (ScoreRange(), 1e-30)
    count = known.sum(axis=-1, keepdims=True) + weight

    def mean_of(values: Array, expected: float) -> Array:
        total = np.where(known, values, 0).sum(axis=-1, keepdims=True, dtype=np.float64)
        return (total + weight * expected) / count

    centred = distances - mean_of(distances, prior.mean)
    return centred / np.sqrt(mean_of(centred**2, prior.deviation**2))


NORMALIZERS: dict[str, Callable[[Array, ScoreRange], Array]] = {"min-max": min_max, "z": z_score}
