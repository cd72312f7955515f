import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from face3dx.fusion.calibration import (
    Calibration,
    Impostors,
    Regression,
    cohort_shares,
    combined,
    in_order_of,
    inputs_of,
    threshold,
)

WEIGHTS = {"a": 1.0, "b": 2.0, "c": 3.0}


def test_the_regression_is_scikit_learn_s():
    rng = np.random.default_rng(0)
    a, b = rng.normal(2, 3, (2, 500))
    genuine, shares = a - 0.2 * a * b + rng.normal(0, 3, 500) > 2, rng.random(500)
    blank = Regression({"a": 0, "a*b": 0})
    ours = blank.fitted({"a": a, "b": b}, genuine, shares, ridge=0)
    theirs = LogisticRegression(alpha=1e-12, tol=1e-10).fit(np.c_[a, a * b], genuine, shares)
    assert_allclose(
        [*ours.weights.values(), ours.bias], [*theirs.coef_[0], *theirs.intercept_], atol=1e-4
    )
    z = ours({"a": a, "b": b})[~genuine]
    assert_allclose([np.average(z**n, weights=shares[~genuine]) for n in (1, 2)], [0, 1], atol=1e-9)
    held = Regression({"a": 0.5, "a*b": 0.1}).fitted({"a": a, "b": b}, genuine, shares, ridge=1e9)
    assert held.weights == pytest.approx({"a": 0.5, "a*b": 0.1}, abs=1e-4)


def test_the_first_regression_with_its_inputs_counts_unless_the_quality_is_too_low():
    regressions = [Regression({"a": 1, "b": 1}, margin=0.2), Regression({"a": 10}, margin=0.3)]
    inputs = {"a": np.ones(3), "b": np.array([11, np.nan, 2]), "q": np.array([1, 1, 0.4])}
    z, margin = Calibration(regressions, {"q": 0.5}).z(inputs, {"a": 1, "b": 1})
    assert_allclose(z, [np.log(0.9 * np.exp(12) + 0.1 * np.exp(10)), 10, np.nan])
    assert_allclose(margin[:2], [0.2, 0.3])


def test_a_score_is_the_logarithm_of_the_tail():
    normal, calibration = (
        np.array([[0.5, 2, 6]]),
        Calibration([Regression({"a": 1}, margin=0.4)], skew=0.1),
    )
    scores = calibration({"a": normal + 0.1 * normal**2 + 0.4}, {}, np.arange(3), np.zeros((3, 3)))
    assert_allclose(scores[0], -np.log10(norm.sf(normal)))


def test_a_cohort_counts_each_other_person_once_and_only_for_its_own_sensor():
    sensors = np.array([[1, 3], [1, 3], [1.1, 3], [0.4, 1.5]])
    shares = cohort_shares(np.arange(3), np.array([0, 0, 1, 2]), sensors)
    assert_allclose(shares, [[0, 0, 0.5, 0], [0, 0, 0.5, 0], [1, 1, 0, 0]], atol=1e-3)


def test_the_ranking_orders_the_scores_and_raises_none():
    ranking, z = np.random.default_rng(0).normal(size=(2, 50, 9))
    ranking[:, 4] = z[:, 4] = np.nan
    lowered, first = in_order_of(ranking, z), (np.arange(50), np.nanargmax(ranking, axis=1))
    assert np.array_equal(np.argsort(-lowered), np.argsort(-ranking))
    assert not (lowered > z + 1e-12).any() and np.array_equal(np.isnan(lowered), np.isnan(z))
    assert_allclose(lowered[first], z[first])


def distances(a, b):
    """Three experts, which see overlapping parts of 60 numbers."""
    parts = slice(40), slice(20, 60), slice(60)
    return {name: cdist(a[:, part], b[:, part]) for name, part in zip(WEIGHTS, parts, strict=True)}


@pytest.mark.parametrize("people", [25, 60])
@pytest.mark.parametrize("valid", ["abc", "a"])
@pytest.mark.parametrize("spread", [1, 0.6])  # of the probes; those near the mean resemble everyone
def test_unknown_experts_hold_the_rate(people, valid, spread):
    rng, scans, named, passed = np.random.default_rng(people), np.arange(people), [], []
    shares = cohort_shares(scans[:24], scans, np.ones((people, 2)))
    for _ in range(15):
        enrolled = rng.normal(size=(people, 60))
        calibration = Calibration(impostors=Impostors.among(distances(enrolled, enrolled), people))
        probes = np.vstack(
            [enrolled[:10] + rng.normal(0, 0.4, (10, 60)), rng.normal(0, spread, (100, 60))]
        )
        found = {name: d for name, d in distances(probes, enrolled).items() if name in valid}
        scores = calibration(inputs_of(found, WEIGHTS), WEIGHTS, scans[:24], shares)[0]
        matched = scores.max(axis=1) > threshold(0.05, people)
        named, passed = [*named, *matched[:10]], [*passed, *matched[10:]]
    assert np.mean(passed) < 0.06 and np.mean(named) > 0.95


@pytest.mark.parametrize("correlation", [0, 0.7, 1])
def test_combined_frames_hold_the_rate_however_alike_they_are(correlation):
    rng = np.random.default_rng(0)
    z = correlation**0.5 * rng.normal(size=(200_000, 1)) + (1 - correlation) ** 0.5 * rng.normal(
        size=(200_000, 5)
    )
    scores = combined(-np.log10(norm.sf(z)), np.arange(1.0, 6), np.zeros(5, int))
    assert 0.008 < (scores > 2).mean() < 0.0125


def test_a_poor_frame_costs_only_its_weight():
    scores = combined(np.array([5, 0, 4, np.nan]), np.array([9, 1, 1, 1.0]), np.array([0, 0, 1, 1]))
    assert_allclose(scores, [5 + np.log10(0.9), 4 + np.log10(0.5)], atol=1e-5)


def test_a_finer_sensor_than_any_real_one_gets_the_heavier_tail():
    calibration = Calibration(
        [Regression({"x": 1.0}, margin=0)], skew=0, precision=-1, fine_skew=0.05
    )
    t = 3.0
    inputs = {"x": np.full((1, 3), t + 0.05 * t**2), "precision": np.array([[-2, -0.8, 0]])}
    scores = calibration(inputs, {"x": 1}, np.empty(0, int), np.empty((0, 3))).joint[0]
    assert scores == pytest.approx(-np.log10(norm.sf([3.45, 3.45, t])))
