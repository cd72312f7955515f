"""Rules that fuse normalised (experts, probes, classes) distances. NaN is no opinion."""

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array


def sum_rule(distances: Array, weights: ArrayLike | None = None) -> Array:
    """The weighted mean, which ranks as the sum does but stays fair when an expert sits out."""
    weights = np.ones(len(distances)) if weights is None else np.asarray(weights, float)
    known = ~np.isnan(distances)
    total = np.einsum("e,e...->...", weights, np.where(known, distances, 0))
    say = np.einsum("e,e...->...", weights, known)
    return np.divide(total, say, out=np.full(total.shape, np.inf), where=say > 0)
