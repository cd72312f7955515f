import numpy as np
import pytest
from scipy.spatial.distance import cdist

from face3dx.fusion.calibration import Calibration, lowest_rate, people_needed, threshold

WEIGHTS = np.array([1.0, 2, 3])


def distances(a, b):
    """Three experts, which see overlapping parts of 60 numbers."""
    return np.array(
        [cdist(a[:, part], b[:, part]) for part in (slice(40), slice(20, 60), slice(60))]
    )


@pytest.mark.parametrize("people", [20, 60])
@pytest.mark.parametrize("heard", [(True, True, True), (True, False, False)])
def test_strangers_pass_no_more_often_than_the_rate(people, heard):
    rng, heard, passed, named = np.random.default_rng(people), np.array(heard), [], []
    everyone = np.ones(people, bool)
    for _ in range(15):
        enrolled = rng.normal(size=(people, 60))
        calibration = Calibration(distances(enrolled, enrolled), WEIGHTS)
        needed = threshold(0.05, people) * calibration.width(heard)
        # Noisy probes are far from everyone, which must change nothing.
        probes = np.vstack([rng.normal(size=(100, 60)), enrolled[:10]]) + rng.normal(
            0, 0.5, (110, 60)
        )
        rows = np.where(heard[:, None, None], distances(probes, enrolled), np.nan).swapaxes(0, 1)
        best = np.array([calibration.leads(row, everyone).max() for row in rows])
        passed += list(best[:100] > needed)
        named += list(best[100:] > needed)
    assert 0.002 < np.mean(passed) < 0.06 and np.mean(named) > 0.95


def test_twins_do_not_widen_the_tail():
    enrolled = np.random.default_rng(0).normal(size=(30, 60))
    twins = np.vstack([enrolled, enrolled[:3] + 0.05])
    before, after = (
        Calibration(distances(p, p), WEIGHTS).width(np.ones(3, bool)) for p in (enrolled, twins)
    )
    assert after == pytest.approx(before, rel=0.1)


@pytest.mark.parametrize("rate", [0.2, 0.01, 0.001, 0.0001])
def test_the_people_needed_are_the_fewest_that_support_a_rate(rate):
    assert lowest_rate(people_needed(rate)) <= rate < lowest_rate(people_needed(rate) - 1)
