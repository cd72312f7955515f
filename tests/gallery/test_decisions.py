import numpy as np
import pytest

import face3dx as fx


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


@pytest.mark.parametrize("people", [0, 1, 2, 5])
def test_too_few_people_leave_it_undecided(people, tmp_path, take):
    gallery = fx.Gallery(tmp_path / "few.db")
    for i in range(people):
        gallery.enroll(f"p{i}", take(i))
    result = gallery.identify(take(0, 1))
    assert result.decision == "undecided" and result.subject is None
    if people:
        assert result.candidates[0].subject == "p0" and "Enrol 18 people" in result.reason
        assert gallery.verify("p0", take(0, 1)).score > gallery.verify("p0", take(30, 1)).score
    else:
        assert not gallery.path.exists()


def test_the_rate_is_kept_and_follows_the_people(staff, take):
    assert staff.lowest_rate == pytest.approx(3 / 380)
    fx.Gallery(staff.path, false_match_rate=0.001)
    assert staff.false_match_rate == 0.001 and "56 people" in staff.identify(take(0, 1)).reason
    fx.Gallery(staff.path, false_match_rate=0.01)
    for name in ("p17", "p18", "p19"):
        assert staff.identify(take(0, 1)).subject == "p0"
        staff.remove(name)
    assert staff.identify(take(0, 1)).decision == "undecided"
    staff.enroll("p19", take(19))
    assert staff.identify(take(0, 1)).subject == "p0"


@pytest.mark.parametrize("rate", [0, 1, 5, -0.1, float("nan"), "1%"])
def test_a_senseless_rate_is_refused(rate, tmp_path):
    with pytest.raises(fx.InputError, match="false-match rate"):
        fx.Gallery(tmp_path / "new.db", false_match_rate=rate)
    assert not list(tmp_path.iterdir())


def test_a_model_lets_one_person_be_enough_but_only_for_its_own_sensor(model, tmp_path, take):
    gallery = fx.Gallery(tmp_path / "one.db", model)
    gallery.enroll("ada", take(0))
    assert [gallery.identify(take(i, 1)).subject for i in (0, 30, 31, 32)] == [
        "ada",
        None,
        None,
        None,
    ]

    cheap = fx.Gallery(tmp_path / "cheap.db", model)
    cheap.enroll("ada", take(0, noise=1.6))
    assert "kind of sensor" in cheap.identify(take(0, 1, noise=1.6)).reason
    cheap.enroll_all([take(i, noise=1.6) for i in range(1, 7)], list("bcdefg"))
    assert [cheap.identify(take(i, 1, noise=1.6)).subject for i in (0, 30, 31)] == [
        "ada",
        None,
        None,
    ]


def test_the_shortlist_agrees_with_the_exhaustive_search(staff, take, monkeypatch):
    monkeypatch.setattr("face3dx.gallery.shortlist.LONGEST", 3)
    monkeypatch.setattr("face3dx.gallery.search.STRANGERS", 12)
    for person in range(5):
        quick, full = (staff.identify(take(person, 2), exhaustive) for exhaustive in (False, True))
        assert quick.subject == full.subject == f"p{person}"


def test_a_scan_that_the_index_ranks_low_gets_a_second_chance(staff, take, monkeypatch):
    monkeypatch.setattr("face3dx.gallery.shortlist.LONGEST", 2)
    monkeypatch.setattr("face3dx.gallery.search.STRANGERS", 4)
    monkeypatch.setattr("face3dx.gallery.index.Index.nearest", lambda _, __, n: np.arange(n))
    found = [staff.identify(take(person, 2)).candidates[0].subject for person in range(14)]
    assert found == [f"p{person}" for person in range(14)]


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
    model = fx.train([take(50 + i, noise=1.6) for i in range(20)], range(20))
    real = fx.load_dataset(shared / "data/rap3df/v1.csv").with_role("gallery")
    gallery = fx.Gallery(tmp_path / "one.db", model)
    gallery.enroll("ada", real.scans[0])
    assert not any(gallery.identify(scan).subject for scan in real.scans[1:15])
