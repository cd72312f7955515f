import numpy as np
import pytest

from face3dx.fusion.calibration import combined, threshold
from face3dx.matching import Candidate, Decision, Result
from face3dx.tracking.evidence import HALF, Evidence


def look(score, rate=0.01, name="ada"):
    """As a gallery of one person would give it."""
    needed = float(threshold(rate, 1))
    decision, subject = (Decision.MATCH, name) if score >= needed else (Decision.NO_MATCH, None)
    return Result(decision, subject, score, needed, rate, 0.0, "", [Candidate(name, score, 1)])


def test_the_score_is_that_of_one_attempt_whose_unspent_share_failed():
    scores, worths, evidence = [1.0, 2.2, 3.5], [0.1, 0.4, 1.0], Evidence()
    *early, last = (evidence.add(look(s), w) for s, w in zip(scores, worths, strict=True))
    spent = np.cumsum([0, *worths])
    shares = np.diff([*spent / (spent + HALF), 1])
    expected = combined(np.array([[*scores, np.nan]]), shares, np.zeros(4, int)).item()
    assert early == [None, None] and last.score == pytest.approx(expected)


def test_a_stranger_with_a_fresh_chance_at_every_look_is_held_to_the_rate():
    rate, named, by_any_look = 0.05, [], []
    for scores in -np.log10(np.random.default_rng(0).random((1500, 60))):
        evidence = Evidence()
        named.append(any(evidence.add(look(score, rate), 0.5) for score in scores))
        by_any_look.append(scores.max() >= threshold(rate, 1))
    assert np.mean(by_any_look) > 0.9 and 0.02 < np.mean(named) < 0.065


def test_evidence_for_one_person_does_not_name_the_next():
    evidence = Evidence()
    assert not evidence.add(look(2.2), 0.5)
    assert not evidence.add(look(1.99), 1.0)  # the sum is enough, but this face is no match
    assert not evidence.add(look(2.1, name="bob"), 1.0)
    assert evidence.add(look(2.1), 1.0).subject == "ada"
