import numpy as np
import pytest

import face3dx as fx
from face3dx.features import Detail
from face3dx.representations.unrolled import COARSE, ON_FACE
from face3dx.representations.variations import main_modes, variations


def found(probes, gallery):
    nearest = fx.distance_matrix(probes, gallery, "cosine").argmin(axis=1)
    return (nearest == np.arange(len(probes))).sum()


def test_detail_outlasts_variation_a_hand_and_a_hidden_part():
    rng = np.random.default_rng(0)
    shared = rng.normal(0, 3, COARSE.sum())
    people = shared + rng.normal(0, 0.4, (60, COARSE.sum()))
    first, again = people + variations()[:120, ON_FACE][:, COARSE].reshape(2, 60, -1)
    again[:, 300:320] += 20
    again[:, -150:] = 0

    step = Detail().fit(first[:30])
    probes, gallery = step.transform(again[30:]), step.transform(first[30:])
    assert found(again[30:], first[30:]) < 10 and found(probes, gallery) == 30
    assert not probes[:, -150:].any() and np.abs(probes[:, 300:320]).mean() < 0.1


def test_detail_learns_how_one_persons_scans_differ():
    rng = np.random.default_rng(1)
    grimace = rng.normal(0, 1, COARSE.sum())
    people = rng.normal(5, 0.4, (3, COARSE.sum()))
    neutral, training = people[0], people[[1, 1, 2, 2]] + np.outer([2, -2, -2, 2], grimace)
    alone, grouped = (Detail().fit(training, labels) for labels in (range(4), [1, 1, 2, 2]))
    before, after = (
        fx.distance_matrix(*step.transform([neutral, neutral + grimace])[:, None], "cosine")
        for step in (alone, grouped)
    )
    assert after < 0.3 * before


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_main_modes_are_the_scaled_singular_vectors(shape):
    changes = np.random.default_rng(0).normal(size=shape)
    _, lengths, directions = np.linalg.svd(changes)
    assert np.allclose(abs(main_modes(changes, 3)), abs(lengths[:3, None] * directions[:3]))


def test_detail_takes_only_heights():
    with pytest.raises(fx.InputError, match="heights"):
        Detail().fit(np.ones((5, 20)))
