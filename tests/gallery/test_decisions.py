from dataclasses import replace

import numpy as np
import pytest

import face3dx as fx
from face3dx.matching import Matcher, Model


def test_the_enrolled_are_named_and_strangers_are_not(staff, take):
    assert [staff.identify(take(i, 1)).subject for i in range(6)] == [f"p{i}" for i in range(6)]
    for stranger in range(30, 38):
        result = staff.identify(take(stranger, 1))
        assert result.decision == "no match" and result.subject is None
        assert result.threshold > result.score == max(c.score for c in result.candidates)
    assert staff.verify("p1", take(1, 2)).decision == "match"
    assert staff.verify("p1", take(2, 2)).decision == "no match"
    assert staff.verify("p1", take(1, 2)) and not staff.verify("p1", take(2, 2))
    assert staff.verify("p1", take(1, 2)).threshold < result.threshold  # one chance to err, not 20


@pytest.mark.parametrize("part", ["no colour", "half"])
def test_a_probe_that_shows_less(part, staff, take):
    def less(scan):
        kept = scan.points[:, 0] > (-8 if part == "half" else -np.inf)
        return fx.Scan(scan.points[kept], scan.colors[kept] if part == "half" else None)

    assert [staff.identify(less(take(i, 3))).subject for i in (0, 1, 30, 31, 32)] == [
        "p0",
        "p1",
        None,
        None,
        None,
    ]


def test_frames_give_one_decision(staff, take):
    flat = fx.Scan(np.random.default_rng(0).uniform(0, 200, (5000, 3)) * (1, 1, 0))
    assert staff.identify([take(3, 1), flat, take(3, 2)]).subject == "p3"
    assert staff.identify([take(30, 1)] * 3).score == pytest.approx(
        staff.identify(take(30, 1)).score, abs=1e-3
    )
    with pytest.raises(fx.NoFaceError):
        staff.identify(flat)
    with pytest.raises(fx.InputError, match="frames"):
        staff.identify([])


def test_a_poor_frame_does_not_spoil_a_good_one(staff, take):
    alone = staff.verify("p3", take(3, 1))
    assert (
        staff.verify("p3", [take(3, 2, spacing=5, noise=4), take(3, 1)]).score > alone.score - 0.1
    )


def test_two_sides_of_a_face_cannot_match(take):
    scan, marks = take(0), fx.register(take(0)).landmarks
    left, right = (
        fx.Scan(scan.points[side * scan.points[:, 0] > -12], landmarks=marks) for side in (-1, 1)
    )
    result = fx.compare(left, right)
    assert result.decision == "no match" and result.score is None and "too little" in result.reason
    assert fx.compare(left, take(0, 3))


def test_it_decides_from_the_first_person_and_with_no_jump(tmp_path, take):
    gallery, faces = fx.Gallery(tmp_path / "few.db"), [fx.register(take(i, 1)) for i in (0, 30)]
    assert gallery.identify(faces[0]).decision == "undecided" and not gallery.path.exists()
    scores = []
    for person in range(12):
        gallery.enroll(f"p{person}", take(person))
        member, stranger = map(gallery.identify, faces)
        assert (member.subject, stranger.decision) == ("p0", "no match")
        scores.append(member.score)
    assert (np.diff(scores) > -0.15 * np.array(scores[:-1])).all()


def test_the_rate_is_kept_and_follows_the_people(staff, take):
    shipped = fx.PRESETS["default"].fusion.pairs
    assert staff.lowest_rate == 3 / (shipped + 20 * 19 / 2)
    fx.Gallery(staff.path, false_match_rate=staff.lowest_rate)
    assert staff.identify(take(0, 1)).subject == "p0"
    staff.remove("p19")
    result = staff.identify(take(0, 1))
    assert result.decision == "undecided" and "too few people" in result.reason
    assert result.lowest_rate == staff.lowest_rate and result.candidates[0].subject == "p0"


@pytest.mark.parametrize("rate", [0, 1, 5, -0.1, float("nan"), "1%"])
def test_a_senseless_rate_is_refused(rate, tmp_path):
    with pytest.raises(fx.InputError, match="false-match rate"):
        fx.Gallery(tmp_path / "new.db", false_match_rate=rate)
    assert not list(tmp_path.iterdir())


def test_a_cohort_from_another_sensor_lets_no_stranger_in(staff, take):
    staff.enroll("ada", take(25, spacing=4, noise=1.8))
    named = [staff.identify(take(i, 3, spacing=4, noise=1.8)).subject for i in range(25, 40)]
    assert named == ["ada"] + 14 * [None]


def test_an_unknown_expert_is_undecided_until_enough_people_calibrate_it(tmp_path, take):
    nose = fx.Expert("NOSE", lambda face: face.points[np.abs(face.average.points[:, 0]) < 9, 2])
    model = fx.train([take(50 + i) for i in range(4)], range(4), fx.Preset("own", [nose]))
    gallery = fx.Gallery(tmp_path / "g.db", model)
    gallery.enroll_all(map(take, range(24)), range(24))
    assert gallery.identify(take(0, 3)).decision == "undecided"
    gallery.enroll(24, take(24))
    assert gallery.lowest_rate == 0.01
    assert [gallery.identify(take(i, 3)).subject for i in (0, 30, 31, 32)] == [
        "0",
        None,
        None,
        None,
    ]


def test_a_model_calibrates_an_unknown_expert_but_only_for_its_own_sensor(tmp_path, take):
    preset = fx.PRESETS["default"].with_experts(fx.Expert("OWN", lambda face: face.points[::50]))
    model = fx.train([take(50 + i) for i in range(25)], range(25), preset)
    assert [fx.compare(take(i, 1), take(0), model=model).decision for i in (0, 30)] == [
        "match",
        "no match",
    ]
    assert fx.compare(take(0, 1), take(0, noise=1.6), model=model).decision == "undecided"


def test_the_shortlist_agrees_with_the_exhaustive_search(staff, take):
    staff.rebuild(Model.blank(replace(fx.PRESETS["default"], shortlist=3)))
    for person in range(5):
        quick, full = (staff.identify(take(person, 2), exhaustive) for exhaustive in (False, True))
        assert quick.subject == full.subject == f"p{person}"
        assert quick.score == pytest.approx(full.score, rel=1e-3)
        assert quick.candidates[3].score is None and full.candidates[3].score is not None


def test_a_scan_that_the_first_stage_ranks_low_gets_a_second_chance(staff, take, monkeypatch):
    staff.rebuild(Model.blank(replace(fx.PRESETS["default"], shortlist=2)))
    monkeypatch.setattr(Matcher, "_fuse", lambda *_: 2 * [np.arange(20.0)[None]])
    places = {scan.subject: scan.id - 1 for scan in staff.scans()}
    for person in range(20):
        found = staff.identify(take(person, 2)).subject
        assert found == (f"p{person}" if places[f"p{person}"] < 14 else None)


def test_twins_are_enrolled_with_a_warning_and_verified_but_not_told_apart(staff, take):
    assert staff.enroll("twin", take(4, 3)).warnings == ["twin looks like p4, who is enrolled too"]
    assert "p5" in staff.enroll("copy", take(5)).warnings[0]
    assert staff.verify("twin", take(4, 1)).subject == "twin"
    assert staff.identify(take(5, 1)).decision == "undecided"
    assert staff.identify(take(6, 1)).subject == "p6"


@pytest.mark.parametrize("preset", ["2005", "2008-lda"])
def test_a_model_of_the_papers_serves_too(preset, tmp_path, take):
    model = fx.train([take(50 + i) for i in range(5)], range(5), preset)
    gallery = fx.Gallery(tmp_path / "papers.db", model)
    gallery.enroll_all([take(i) for i in range(3)], ["a", "b", "c"])
    assert fx.Gallery(gallery.path).identify(take(1, 3)).candidates[0].subject == "b"


def test_a_model_of_synthetic_faces_names_no_real_stranger(shared, tmp_path, take):
    model = fx.train([take(50 + i // 2, i % 2, noise=1.6) for i in range(40)], np.arange(40) // 2)
    real = fx.load_dataset(shared / "data/rap3df/v1.csv").with_role("gallery")
    gallery = fx.Gallery(tmp_path / "one.db", model)
    gallery.enroll("ada", real.scans[0])
    assert not any(gallery.identify(scan).subject for scan in real.scans[1:15])
