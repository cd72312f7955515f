"""Which experts to fuse. Plain arrays, so it serves any matcher."""

from face3dx.selection.diversity import best_of_clusters, clusters, diversity_map, error_correlation
from face3dx.selection.ensemble import Ensemble
from face3dx.selection.search import best_n, floating_backward_search

__all__ = [
    "Ensemble",
    "best_n",
    "best_of_clusters",
    "clusters",
    "diversity_map",
    "error_correlation",
    "floating_backward_search",
]
