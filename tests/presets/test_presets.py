from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import face3dx as fx
from face3dx.demo import Person, photograph
from face3dx.experts import IcpBaseline


@pytest.mark.parametrize("name", fx.PRESETS)
def test_each_preset_recognises_people_and_survives_its_file(name, people, others, tmp_path):
    training, gallery, probes = fx.load_dataset(others)[:12], people[:9:3], people[1:9:3]
    model = fx.train(training.scans, training.subjects, name)
    model.save(tmp_path / "lab.f3m")
    scores = [
        fx.Recognizer(model=m).fit(gallery.scans, gallery.subjects).decision_function(probes.scans)
        for m in (model, fx.load_model(tmp_path / "lab.f3m"))
    ]
    assert_array_equal(*scores)
    assert_array_equal(scores[0].argmax(axis=1), range(3))


@pytest.mark.parametrize("name", fx.PRESETS)
@pytest.mark.parametrize("enrolled", [1, 2])
def test_the_smallest_galleries_give_finite_scores(name, enrolled, people):
    gallery = people[: 3 * enrolled : 3]
    recognizer = fx.Recognizer(name).fit(gallery.scans, gallery.subjects)
    assert np.isfinite(recognizer.decision_function(people.scans[1:2])).all()


def test_2005_works_on_sparse_scans_without_colour():
    def scans(seed, turn):
        shots = (photograph(Person(i), seed, turn=turn, noise=0.8, spacing=2.6) for i in range(6))
        return [fx.Scan(shot.scan().points) for shot in shots]

    gallery = scans(0, (0, 0, 0))
    assert len(gallery[0].points) < 4000
    assert fx.Recognizer("2005").fit(gallery, range(6)).score(scans(1, (10, 5, 0)), range(6)) == 1


def test_a_pairwise_expert_sees_only_the_shortlist(people):
    preset = replace(fx.PRESETS["2005"], fusion=fx.Fusion(), shortlist=2)
    gallery, probes = people.with_role("gallery"), people.scans[1:2]
    first, second = (
        fx.Recognizer(p).fit(gallery.scans, gallery.subjects).match(probes)
        for p in (preset, preset.with_experts(IcpBaseline()))
    )
    order = first.fused[0].argsort()
    assert_array_equal(np.flatnonzero(np.isfinite(second.experts["ICP"])), np.sort(order[:2]))
    assert_array_equal(second.fused[0].argsort()[2:], order[2:])
