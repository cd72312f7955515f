"""The generated heads and their expressions are not those that the network learned from."""

import numpy as np
import pytest

import face3dx as fx
from face3dx.arrays import lengths_of, unit_vectors
from face3dx.demo import Person, photograph
from face3dx.presets.default.chart import NORMAL, POINT, WEIGHT, above_typical, surfels
from face3dx.presets.default.expression import at_rest


@pytest.fixture(scope="module")
def faces():
    takes = [(Person(n), expression) for n in range(6) for expression in ("neutral", "smile")]
    found = [fx.register(photograph(who, expression=e).scan()) for who, e in takes]
    return found[::2], found[1::2]


def apart(one, other):
    (a, a_weights), (b, b_weights) = above_typical(one), above_typical(other)
    return np.average((a - b) ** 2, weights=a_weights * b_weights) ** 0.5


def test_a_smile_comes_nearer_to_the_calm_face_and_people_stay_apart(faces):
    calm, smiling = faces

    def mean(surface, pairs):
        return np.mean([apart(surface(a), surface(b)) for a, b in pairs])

    same, others = (list(zip(calm, s, strict=True)) for s in (smiling, np.roll(calm, 1)))
    assert mean(at_rest, same) < 0.9 * mean(surfels, same)
    assert mean(at_rest, others) > 0.9 * mean(surfels, others)


def test_the_normals_follow_the_moved_surface(faces):
    def turn(field):
        before, after = surfels(faces[1][0]), at_rest(faces[1][0])
        return (field(after) - field(before))[18:40, 22:51][after[18:40, 22:51, WEIGHT] > 0]

    given = turn(lambda surface: surface[..., NORMAL])
    by_differences = turn(
        lambda s: unit_vectors(np.cross(*np.gradient(s[..., POINT], axis=(0, 1))))
    )
    assert np.median(lengths_of(given - by_differences)) < 0.3 * np.median(lengths_of(given))
