from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

from face3dx.fusion import Fusion
from face3dx.selection import (
    Ensemble,
    best_n,
    best_of_clusters,
    clusters,
    diversity_map,
    error_correlation,
    floating_backward_search,
)


def ensemble(seed, rule):
    """Six experts of varied skill, in pairs that share their noise."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 12, 300)
    noise = rng.normal(size=(3, 300, 12)).repeat(2, axis=0) + 0.5 * rng.normal(size=(6, 300, 12))
    distances = noise - rng.uniform(0, 2, (6, 1, 1)) * (truth[:, None] == np.arange(12))
    return Ensemble(distances, truth, Fusion(rule)), distances, truth


def test_an_ensemble_equals_fusing_the_subset():
    panel, distances, truth = ensemble(0, "SUM")
    assert panel.accuracy([1, 4]) == ((distances[1] + distances[4]).argmin(axis=1) == truth).mean()


@pytest.mark.parametrize("rule", ["SUM", "MOD-PLUR"])
def test_the_floating_search_comes_close_to_the_exhaustive_one(rule):
    shortfalls = []
    for seed in range(20):
        panel = ensemble(seed, rule)[0]
        best = max(panel.accuracy(s) for n in range(1, 7) for s in combinations(range(6), n))
        found = panel.accuracy(floating_backward_search(panel.accuracy, 6))
        assert panel.accuracy() <= found <= best
        shortfalls.append(best - found)
    assert np.median(shortfalls) == 0 and np.mean(shortfalls) < 0.01


def test_a_discarded_expert_floats_back():
    path = [(0, 1, 2, 3, 4), (1, 2, 3, 4), (2, 3, 4), (3, 4), (0, 3, 4)]
    assert floating_backward_search(lambda s: path.index(s) if s in path else -1, 5) == (0, 3, 4)


def test_equal_accuracy_prefers_fewer_experts():
    assert floating_backward_search(lambda subset: float(2 in subset), 4) == (2,)


def test_best_n():
    assert best_n([0.5, 0.9, 0.1, 0.7], 2) == (1, 3)


def test_error_correlation_by_hand():
    # N11 = 2, N10 = 1, N01 = 0 and N00 = 1: 2 / sqrt(3 × 1 × 2 × 2).
    rho = error_correlation(np.array([[1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 1, 1]], bool))
    assert_allclose(rho, [[1, 12**-0.5 * 2, 0], [12**-0.5 * 2, 1, 0], [0, 0, 1]])


def test_three_experts_are_mapped_exactly():
    hits = np.random.default_rng(0).random((3, 200)) < 0.6
    assert_allclose(squareform(pdist(diversity_map(hits))), 1 - np.corrcoef(hits), atol=1e-9)


def test_families_are_found_with_their_best_members():
    rng = np.random.default_rng(0)
    hits = (rng.random((4, 900)) < 0.7).repeat(3, axis=0)
    hits &= rng.random(hits.shape) > np.tile([0.1, 0, 0.1], 4)[:, None]
    assert clusters(hits).tolist() == np.repeat(range(4), 3).tolist()
    assert best_of_clusters(hits) == (1, 4, 7, 10)
