import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.optimize import brentq
from sklearn.metrics import roc_curve, top_k_accuracy_score

from face3dx.evaluation.metrics import Roc, cmc, ranks
from face3dx.evaluation.statistics import paired_t_test, rate


def test_cmc_equals_scikit_learns():
    rng = np.random.default_rng(0)
    distances, truth = rng.random((200, 9)), rng.integers(0, 9, 200)
    theirs = [top_k_accuracy_score(truth, -distances, k=k) for k in range(1, 9)]
    assert_allclose(cmc(ranks(distances, truth[:, None] == np.arange(9)), 8), theirs)


def test_ties_and_failures_are_no_hits():
    distances = np.array([[1, 1, 2], [np.inf] * 3, [np.nan, 1, 2], [1, np.nan, 2]])
    assert_array_equal(
        ranks(distances, np.tile([True, False, False], (4, 1))), [2, np.inf, np.inf, 1]
    )


@given(seed=st.integers(0, 999), levels=st.sampled_from([1, 3, 10, 10**6]))
def test_error_rates_equal_scikit_learns(seed, levels):
    rng = np.random.default_rng(seed)
    genuine, impostor = (
        np.floor(levels * rng.beta(2, 4, 37)),
        np.floor(levels * rng.beta(4, 2, 300)),
    )
    false, true, _ = roc_curve(
        [1] * 37 + [0] * 300, -np.r_[genuine, impostor], drop_intermediate=False
    )
    roc = Roc.of(genuine, impostor)
    for limit in (0, 0.01, 0.1, 0.5):
        assert roc.verification_rate(limit) == pytest.approx(true[false <= limit].max())
    crossing = brentq(lambda x: 1 - x - np.interp(x, false, true), -1e-9, 1)
    assert roc.equal_error_rate == pytest.approx(crossing, abs=1e-6)


def test_constant_scores_are_chance():
    roc = Roc.of(np.ones(5), np.ones(50))
    assert (roc.equal_error_rate, roc.verification_rate(0.5)) == (0.5, 0)


def test_a_failure_is_rejected_at_every_threshold():
    roc = Roc.of(np.array([1, 1, 1, np.inf]), np.arange(2, 102.0))
    assert (roc.equal_error_rate, roc.verification_rate(1)) == (0.25, 0.75)


def test_the_interval_counts_people_and_not_scans():
    hits, people = np.arange(400) % 5 > 0, np.arange(400)
    once, tenfold = rate(hits, people), rate(hits.repeat(10), people.repeat(10))
    assert once == tenfold
    assert_allclose([once.low, once.high], stats.binomtest(320, 400).proportion_ci(), atol=0.01)
    perfect = rate(np.ones(20, bool), np.arange(20))
    assert perfect.low == pytest.approx(stats.binomtest(20, 20).proportion_ci().low)


def test_paired_t_test():
    a, b = np.random.default_rng(0).random((2, 5))
    assert paired_t_test(a, b) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert (paired_t_test(a, a), paired_t_test([1], [0])) == (1, None)
