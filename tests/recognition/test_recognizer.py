import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import face3dx as fx

NO_FACE = fx.Scan(np.random.default_rng(0).random((3000, 3)) * (200, 200, 0))


@pytest.fixture(scope="module")
def gallery(people):
    return people.with_role("gallery")


@pytest.fixture(scope="module")
def probes(people):
    return people.with_role("probe")


@pytest.fixture(scope="module")
def recognizer(gallery):
    return fx.Recognizer().fit(gallery.scans, gallery.subjects)


@pytest.fixture(scope="module")
def scores(recognizer, probes):
    return recognizer.decision_function(probes.scans)


def test_people_are_recognised(recognizer, probes, scores):
    assert_array_equal(recognizer.classes_[scores.argmax(axis=1)], probes.subjects)
    assert recognizer.score(probes.scans, probes.subjects) == 1


def test_scikit_learn_can_score_it(people):
    subjects = np.unique(people.subjects[:9], return_inverse=True)[1].astype(np.int16)
    recognizer = fx.Recognizer().fit(people.scans[:9:3], subjects[::3])
    assert recognizer.predict(people.scans[1:9:3]).dtype == np.int16
    scores = cross_val_score(recognizer, people.scans[:9], subjects, scoring="accuracy", cv=2)
    assert scores.tolist() == [1, 1]


def test_threads_change_no_bit(recognizer, gallery, probes, scores):
    alone = clone(recognizer).set_params(n_jobs=1).fit(gallery.scans, gallery.subjects)
    assert_array_equal(alone.decision_function(probes.scans), scores)


def test_other_probes_and_the_order_and_names_of_subjects_do_not_matter(gallery, probes, scores):
    renamed = fx.Recognizer().fit(gallery.scans[::-1], range(len(gallery)))
    assert_allclose(renamed.decision_function(probes.scans[3:4])[:, ::-1], scores[3:4], 1e-4, 1e-3)


def test_a_bad_probe_is_named_once_and_counts_as_wrong(recognizer, probes, tmp_path, caplog):
    batch = [tmp_path / "absent.ply", NO_FACE, str(probes.scans.files[0].path)]
    assert list(recognizer.predict(batch)) == [None, None, "person00"]
    assert [("absent.ply" in line, "no face" in line) for line in caplog.messages] == [
        (True, False),
        (False, True),
    ]
    assert (recognizer.decision_function(batch)[:2] == -np.inf).all()
    assert recognizer.score(batch, ["person00"] * 3) == pytest.approx(1 / 3)
    for templates in recognizer.transform(batch).values():
        assert np.isnan(templates[:2]).all() and np.isfinite(templates[2]).all()


def test_a_bad_gallery_scan_is_left_out(gallery):
    recognizer = fx.Recognizer().fit([gallery.scans[0], NO_FACE], ["ada", "bo"])
    assert list(recognizer.classes_) == ["ada"] and len(recognizer.failures_) == 1
    assert list(recognizer.predict(gallery.scans[:1])) == ["ada"]
    with pytest.raises(fx.InputError, match="none of the scans"):
        fx.Recognizer().fit([NO_FACE], ["bo"])


def test_a_tie_names_nobody(gallery, probes):
    twins = fx.Recognizer().fit(gallery.scans[[0, 0, 1]], ["ada", "eve", "bo"])
    assert list(twins.predict(probes.scans[[0, 2]])) == [None, "bo"]


def test_texture_sits_out_without_colour(recognizer, gallery, probes):
    bare = [fx.Scan(scan.points) for scan in probes.scans[::2]]
    experts = recognizer.match(bare).experts
    assert all(np.isnan(d).all() == name.startswith("TEX") for name, d in experts.items())
    assert recognizer.score(bare, probes.subjects[::2]) == 1

    mixed = [fx.Scan(s.points, s.colors if i % 2 else None) for i, s in enumerate(gallery.scans)]
    assert fx.Recognizer().fit(mixed, gallery.subjects).score(probes.scans, probes.subjects) == 1


def test_an_own_expert_joins_the_fusion(gallery, probes):
    nose = fx.Expert("NOSE", lambda face: face.points[np.abs(face.average.points[:, 0]) < 9, 2])
    preset = fx.PRESETS["default"].with_experts(nose)
    recognizer = fx.Recognizer(preset).fit(gallery.scans, gallery.subjects)
    probe, enrolled = (
        recognizer.transform(scans[:1])["NOSE"] for scans in (probes.scans, gallery.scans)
    )
    distance = recognizer.match(probes.scans[:1]).experts["NOSE"][0, 0]
    assert distance == pytest.approx(np.linalg.norm(probe - enrolled), rel=1e-4)


def test_it_can_be_sent_to_a_worker(recognizer, probes, scores):
    copy = pickle.loads(pickle.dumps(recognizer))
    assert_allclose(copy.decision_function(probes.scans[:1]), scores[:1], atol=1e-3)


def test_no_probes(recognizer):
    assert recognizer.decision_function([]).shape == (0, 6)


@pytest.mark.parametrize(
    "call",
    [
        lambda scan: fx.Recognizer().predict([scan]),
        lambda scan: fx.Recognizer().fit(scan, ["ada"]),
        lambda scan: fx.Recognizer().fit([scan], ["ada", "bo"]),
        lambda scan: fx.Recognizer().fit([scan, scan], ["7", 7]),
        lambda scan: fx.Recognizer().fit([], []),
        lambda scan: fx.Recognizer("1999").fit([scan], ["ada"]),
        lambda scan: fx.Recognizer(model="lab.f3m").fit([scan], ["ada"]),
    ],
)
def test_misuse_raises_our_error(scan, call):
    with pytest.raises(fx.Face3dxError):
        call(scan)
