"""Colour alone never opens the door."""

import numpy as np
import pytest

import face3dx as fx
from face3dx.demo import Person, photograph
from face3dx.fusion.calibration import VETO_RATE, vetoed
from face3dx.matching import Matcher, Model
from face3dx.matching.decisions import attempt


def test_a_vetoed_score_is_no_more_than_the_shapes():
    bar = -np.log10(VETO_RATE)
    joint, shape = np.array([[9, 8, 0.1, 5, np.nan], [bar + 0.01, bar - 0.01, 0.5, 4, 3]])
    expected = [9, bar - 0.01, 0.1, bar - 0.01, np.nan]
    assert vetoed(joint, shape) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("with_network", [False, True])
def test_a_members_picture_on_other_shapes(with_network, request):
    if with_network:
        request.getfixturevalue("network")
    member = photograph(Person(20), noise=1, spacing=2.4)
    matcher = Matcher(Model.blank())
    enrolled = matcher.enrol([matcher.extract(member.scan())], np.zeros(1, int))
    wearers = [
        fx.register(fx.Scan.from_depth(shot.depth, shot.intrinsics, member.color))
        for shot in (photograph(Person(n), n, noise=1, spacing=2.4) for n in range(21, 31))
    ]
    matches = matcher.match(list(map(matcher.extract, wearers)), enrolled)
    fooled = matches.joint[:, 0] >= 2
    assert fooled.any() and not (matches.scores >= 2).any()
    wearer = wearers[fooled.argmax()]
    assert attempt(matcher, 5 * [matcher.extract(wearer)], enrolled).scores[0, 0] < 2
    result = fx.compare(wearer, member.scan())
    assert not result and result.score < result.threshold and "shape does not" in result.reason
    assert fx.compare(photograph(Person(20), 1, "smile", (15, 5, 0), 1, 2.4).scan(), member.scan())
