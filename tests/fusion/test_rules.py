"""Each rule on tables that were worked by hand. The classes are A, B, C and D."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

import face3dx as fx
from face3dx.fusion import (
    RULES,
    Fusion,
    ScoreRange,
    after_shortlist,
    confidence,
    min_max,
    nearest_class,
    z_score,
)

TABLE = np.array(
    [
        [[0.1, 0.2, 0.6, 0.9]],  # ranks 1 2 3 4; confidence 0.1 / 0.3
        [[0.8, 0.3, 0.7, 0.5]],  # ranks 4 1 3 2; confidence 0.2 / 0.3
        [[0.4, 0.5, 0.4, 1.0]],  # ranks 1.5 3 1.5 4; confidence 0
    ]
)


@pytest.mark.parametrize(
    ("fusion", "expected"),
    [
        (Fusion("MIN"), [0.1, 0.2, 0.4, 0.5]),
        (Fusion("MAX"), [0.8, 0.5, 0.7, 1.0]),
        (Fusion("MEDIAN"), [0.4, 0.3, 0.6, 0.9]),
        (Fusion("SUM"), np.array([1.3, 1.0, 1.7, 2.4]) / 3),
        (Fusion("PROD"), np.log([0.032, 0.03, 0.168, 0.45]) / 3),
        (Fusion("BORDA"), np.array([6.5, 6, 7.5, 10]) / 3),
        (Fusion("BORDA", top=2), np.array([5.5, 6, 7.5, 8]) / 3),
        (Fusion("BORDA", top=1), np.array([4.5, 5, 5.5, 6]) / 3),
        (Fusion("PLUR"), -np.array([1.5, 1, 0.5, 0]) / 3),
        (Fusion("HC"), [-1 / 3, -2 / 3, 0, 0]),
        (Fusion("CONSENSUS", top=2), -np.array([2, 2, 1, 1]) / 3),
        (Fusion("RANK-SUM", top=2, power=3), np.array([32.5, 36, 58.5, 62]) / 3),
        (Fusion("HIGHEST-RANK", top=1), -np.array([1.5, 1, 0.5, 0]) / 3),
    ],
    ids=repr,
)
def test_by_hand(fusion, expected):
    assert_allclose(fusion(TABLE), [expected], atol=1e-12)


@pytest.mark.parametrize("top", [3, 16, 17, None])
def test_ranks_with_many_ties_equal_scipys(top):
    distances = np.random.default_rng(0).integers(0, 25, (1, 20, 40))
    first, last = (rankdata(distances[0], way, axis=1).astype(int) for way in ("min", "max"))
    shared = np.vectorize(lambda a, b: np.minimum(np.arange(a, b + 1), (top or 40) + 1).mean())
    assert_allclose(Fusion("BORDA", top=top)(distances), shared(first, last))


def test_a_tied_vote_is_no_answer_unless_the_rule_breaks_it():
    def winner(rule, **options):
        return nearest_class(Fusion(rule, **options)(TABLE[:2]))[0]

    assert winner("PLUR") == winner("HIGHEST-RANK", top=1) == -1
    assert winner("MOD-PLUR") == 1  # the more confident expert's
    assert winner("HIGHEST-RANK", top=2) == 1  # it also has a second place
    assert nearest_class(Fusion("MOD-PLUR")(TABLE[[0, 0, 1]]))[0] == 0  # votes come first


def test_instances_add_up():
    distances, labels = [[[0.1, 0.2, 0.3, 0.4, 0.5]]], list("BAACB")

    def fused(rule, **options):
        return Fusion(rule, top=3, **options)(distances, labels)[0]

    assert_allclose(fused("CONSENSUS"), [-1, -1, -1])
    assert_allclose(fused("CONSENSUS", instances=True), [-2, -1, 0])
    assert_allclose(fused("RANK-SUM", power=3), [8, 1, 27])
    assert_allclose(fused("RANK-SUM", power=3, instances=True), [64 - 56 - 37, 1, 64])
    assert_allclose(fused("SUM"), [0.2, 0.1, 0.4])
    assert fused("HIGHEST-RANK", instances=True).argsort().tolist() == [1, 0, 2]


def test_evidence_lets_one_clear_lead_outweigh_two_slight_ones():
    z = np.array([[[-3, 1]], [[1, -1]], [[1, -1.5]]])
    assert_allclose(Fusion("EVIDENCE")(z), np.array([[-4.2, -0.55]]) / 3)
    assert Fusion("SUM")(z).argmin() == 1


def test_confidence():
    assert_allclose(confidence(TABLE[:, 0]), [1 / 3, 2 / 3, 0])
    assert_allclose(
        confidence(np.array([[1, 1, 1, 5], [2, np.nan, 3, 6], [np.nan] * 4])), [0, 1, 0]
    )


def test_a_product_is_not_ruined_by_a_distance_below_the_training_range():
    assert_allclose(np.exp(2 * Fusion("PROD")([[[-0.2, 0.1]], [[0.5, 0.5]]])), [[5e-4, 0.05]])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("instances", [False, True])
def test_what_holds_for_every_rule(rule, instances):
    fusion, rng = Fusion(rule, top=3, instances=instances), np.random.default_rng(0)
    distances, labels = rng.integers(1, 6, (4, 30, 12)) / 5, np.arange(12) // 2
    fused = fusion(distances, labels)

    order = rng.permutation(12)
    assert_allclose(fusion(distances[..., order], labels[order]), fused, atol=1e-12)
    absent = np.concatenate([distances, np.full((1, 30, 12), np.nan)])
    assert_allclose(fusion(absent, labels), fused, atol=1e-12)
    assert_allclose(fusion(distances, labels, [1, 1, 0, 0]), fusion(distances[:2], labels))
    assert (fusion(absent[-1:], labels) == np.inf).all()
    assert (nearest_class(fusion(np.ones_like(distances), labels)) == -1).all()


def test_min_max_takes_its_range_from_training_pairs():
    training = np.array([[0, 2, 5], [2, 0, 10], [5, 10, 0.0]])
    assert_allclose(
        min_max(np.array([1, 6.0]), ScoreRange.of(training, np.r_[0, 0, 1])), [-1 / 8, 0.5]
    )
    assert_allclose(
        min_max(np.array([1, 6.0]), ScoreRange.of(training, np.r_[0, 1, 2])), [0.1, 0.6]
    )


def test_z_score():
    assert_allclose(z_score(np.array([[1, np.nan, 3], [7, 7, 7]])), [[-1, np.nan, 1], [0, 0, 0]])


def test_the_rest_rank_below_a_shortlist_in_their_first_order():
    fused = after_shortlist(np.array([[np.nan, 90, np.nan, 80]]), np.array([[7, 1, 5, 2.0]]))
    assert_array_equal(fused.argsort(), [[3, 1, 2, 0]])


@pytest.mark.parametrize(
    "call",
    [
        lambda: Fusion("MEAN"),
        lambda: Fusion("CONSENSUS"),
        lambda: Fusion("BORDA", top=0),
        lambda: Fusion()(TABLE[0]),
        lambda: Fusion()(TABLE, labels=[0, 1]),
        lambda: Fusion()(TABLE, weights=[0, 0, 0]),
    ],
)
def test_bad_arguments_raise(call):
    with pytest.raises(fx.InputError):
        call()
