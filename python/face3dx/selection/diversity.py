"""Which experts err together (2008, section VIII-B). `hits` are (experts, probes) booleans."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score

from face3dx.arrays import Array
from face3dx.selection.search import Subset


def error_correlation(hits: Array) -> Array:
    """Measure how much each two experts err together: ρ of eq. 3.

    Parameters
    ----------
    hits : (experts, probes) bool array
        Whether each expert alone names each probe.

    Returns
    -------
    (experts, experts) array
        For an expert that is always or never right, it is 1 with its like, and else 0.
    """
    right = np.asarray(hits, float)
    rates = right.mean(axis=1)
    spread = np.sqrt(np.outer(rates * (1 - rates), rates * (1 - rates)))
    covariance = right @ right.T / right.shape[1] - np.outer(rates, rates)
    alike = (rates[:, None] == rates).astype(float)
    return np.divide(covariance, spread, out=alike, where=spread > 0).clip(-1, 1)


def diversity_map(hits: Array) -> Array:
    """Place experts so that those that err together lie close: classical scaling of 1 − ρ.

    Parameters
    ----------
    hits : (experts, probes) bool array
        Whether each expert alone names each probe.

    Returns
    -------
    (experts, 2) array
    """
    centring = np.eye(len(hits)) - 1 / len(hits)
    energies, axes = np.linalg.eigh(-0.5 * centring @ _unlikeness(hits) ** 2 @ centring)
    places = (axes * np.sqrt(energies.clip(0)))[:, ::-1][:, :2]
    return np.pad(places, ((0, 0), (0, 2 - places.shape[1])))


def clusters(hits: Array, count: int | None = None) -> Array:
    """Group the experts that err together, by average linkage of 1 − ρ.

    Parameters
    ----------
    hits : (experts, probes) bool array
        Whether each expert alone names each probe.
    count : int, optional
        Of clusters. By default, the one from 3 to half of the experts with the best silhouette.

    Returns
    -------
    (experts,) int array
    """
    if len(hits) <= 3 and count is None:
        return np.arange(len(hits))
    unlikeness = _unlikeness(hits)
    counts = [count] if count else range(3, max(3, len(hits) // 2) + 1)
    tree = linkage(squareform(unlikeness, checks=False), "average")
    cuts = [cut_tree(tree, [size])[:, 0] for size in counts]
    if len(cuts) == 1:
        return cuts[0]
    return max(cuts, key=lambda cut: silhouette_score(unlikeness, cut, metric="precomputed"))


def best_of_clusters(hits: Array, count: int | None = None) -> Subset:
    """Take the most accurate expert of each of the `clusters`.

    Parameters
    ----------
    hits : (experts, probes) bool array
        Whether each expert alone names each probe.
    count : int, optional
        Of clusters. By default, the one from 3 to half of the experts with the best silhouette.

    Returns
    -------
    tuple of int
    """
    groups, rates = clusters(hits, count), np.mean(hits, axis=1)
    return tuple(sorted(int(np.where(groups == g, rates, -1).argmax()) for g in np.unique(groups)))


def _unlikeness(hits: Array) -> Array:
    return (1 - error_correlation(hits)) * ~np.eye(len(hits), dtype=bool)
