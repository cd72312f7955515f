"""The default false-match rate, counted over thousands of strangers' searches."""

import numpy as np
import pytest
from scipy.stats import binom

import face3dx as fx
from face3dx.demo import Person, photograph
from face3dx.fusion.calibration import threshold
from face3dx.matching import Matcher, Model, Templates
from face3dx.matching.decisions import accepted
from face3dx.threads import in_threads, one_blas_thread

MATCHER = Matcher(Model.blank(), -1)


def searches(templates, labels, enrolled_poses, size):
    """For each team in turn: whether each other scan is a member's, and whether it is named."""
    member, named = [], []
    for team in np.arange(labels.max() + 1)[: (labels.max() + 1) // size * size].reshape(-1, size):
        gallery = np.isin(labels, team) & enrolled_poses
        own = np.unique(labels[gallery], return_inverse=True)[1]
        scans, probes = ([templates[i] for i in np.flatnonzero(m)] for m in (gallery, ~gallery))
        with one_blas_thread():
            matcher = MATCHER.fit(scans, own)
            matches = matcher.match(probes, matcher.enrol(scans, own))
        member += np.isin(labels[~gallery], team).tolist()
        named += accepted(matches.fused, matches.scores, threshold(0.01, size))[0].tolist()
    return np.array(member), np.array(named)


def holds(named):
    return named.sum() <= binom.ppf(0.99, len(named), 0.01)


@pytest.fixture(scope="module")
def crowd():
    """Forty generated people whom the calibration has not seen, in three poses each."""

    def extract(number):
        rng, take = np.random.default_rng(number), number % 3
        turn = rng.uniform(-1, 1, 3) * (45, 20, 10) * bool(take)
        expression = ("neutral", "smile", "pout")[take]
        shot = photograph(
            Person(300 + number // 3), number, expression, turn, rng.uniform(0.3, 1.5), 2.8
        )
        return MATCHER.extract(shot.scan())

    return list(in_threads(extract, range(120), -1))


@pytest.mark.parametrize(("size", "poses"), [(1, 1), (5, 1), (20, 1), (5, 3)])
def test_on_generated_people(size, poses, crowd):
    member, named = searches(crowd, np.arange(120) // 3, np.arange(120) % 3 < poses, size)
    assert holds(named[~member]) and named[member].sum() >= 0.9 * member.sum()


@pytest.mark.parametrize(
    ("manifest", "floor"), [("rap3df/v1", 0.75), ("rap3df/v2", 0.65), ("idfa/manifest", 0.72)]
)
def test_on_real_people(manifest, floor, shared):
    data = fx.load_dataset(shared / f"data/{manifest}.csv")
    data = data[:: 3 if "idfa" in manifest else 1]
    extracted = Templates.of(data.scans.files, MATCHER.model.preset, None, -1)
    templates, data = extracted[np.flatnonzero(extracted.usable)], data[extracted.usable]
    labels = np.unique(data.subjects, return_inverse=True)[1]
    member, named = searches(templates, labels, data.roles == "gallery", 3)
    assert holds(named[~member]) and named[member].mean() > floor
    member, named = searches(templates, labels, True, 3)
    assert holds(named[~member])
