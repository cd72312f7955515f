import numpy as np
import pytest

import face3dx as fx


def test_scans_are_listed_and_removed_singly(staff, take):
    added = staff.enroll("p1", take(1, 1))
    again = staff.enroll("p1", fx.Scan(take(1, 1).points, take(1, 1).colors))
    assert added.added and not again.added and again.scan == added.scan
    first, second = staff.scans("p1")
    assert second.id == added.scan and second.color and second.quality.coverage > 0.9
    with pytest.raises(fx.InputError, match="has no scan"):
        staff.remove("p2", scan=first.id)
    assert staff.remove("p1", scan=first.id) == [first.id]
    assert staff.identify(take(1, 2)).candidates[0].scan == second.id
    staff.remove("p1")
    assert "p1" not in staff.subjects() and staff.enroll("p1", take(1)).scan > second.id


@pytest.mark.parametrize("person", [2, 30])
def test_somebody_else_is_refused_unless_forced(person, staff, take):
    with pytest.raises(fx.RefusedError, match="does not look like p1"):
        staff.enroll("p1", take(person, 1))
    assert len(staff.scans("p1")) == 1
    assert staff.enroll("p1", take(person, 1), force=True).added


def test_a_poor_scan_is_refused_with_the_reason_and_the_rest_go_on(staff, take):
    scan, marks = take(30), fx.register(take(30)).landmarks
    sliver = fx.Scan(
        scan.points[np.abs(scan.points[:, 1] - marks["left_eye_inner"][1] - 8) < 20],
        landmarks=marks,
    )
    noisy = fx.Scan(take(30, noise=6).points, landmarks=marks)
    results = staff.enroll_all([sliver, "absent.ply", noisy, take(31)], ["a", "b", "c", "d"])
    assert "of the face is seen" in results[0].message and "absent.ply" in results[1].message
    assert "noise" in results[2].message and results[3].added
    assert len(staff.subjects()) == 21


def test_names_stay_as_they_are(tmp_path, take):
    names = ["007", "7", "José", "=SUM(A1)", "<b>", "O'Neil\"; DROP TABLE scans; --"]
    gallery = fx.Gallery(tmp_path / "a ?#%20.db")
    gallery.enroll_all(map(take, range(6)), names)
    assert gallery.subjects() == sorted(names)
    assert gallery.verify("Jose\u0301", take(2, 1)).candidates[0].subject == "José"
    for bad in ("", " ", "a\0b", "\ud800", "x" * 2000, None):
        with pytest.raises(fx.InputError, match="subject"):
            gallery.enroll(bad, take(9))


def test_colour_that_comes_later_is_learned_from(tmp_path, take):
    gallery = fx.Gallery(tmp_path / "mixed.db")
    gallery.enroll_all([fx.Scan(take(i).points) for i in range(4)], ["a", "b", "c", "d"])
    gallery.enroll_all([take(i) for i in range(4, 8)], ["e", "f", "g", "h"])
    assert [gallery.identify(take(i, 1)).candidates[0].subject for i in (0, 5)] == ["a", "f"]


@pytest.mark.parametrize(
    "typed",
    [
        " José O'Neil ",
        "José\xa0O'Neil",
        "Jose\u0301  O\u2019Neil",
        "\ufeffJosé O'Neil\u200b",
        "\uff2aosé O'Neil",
    ],
)
def test_names_that_look_the_same_are_one(typed, tmp_path, take):
    gallery = fx.Gallery(tmp_path / "g.db")
    gallery.enroll("José O'Neil\t", take(0))
    assert gallery.enroll(typed, take(0, 1)).subject == "José O'Neil"
    assert gallery.verify(typed, take(0, 2)).candidates[0].subject == "José O'Neil"
    assert len(gallery.scans(typed)) == 2
    assert gallery.remove(typed) == [1, 2] and not gallery.subjects()


def test_a_name_that_differs_only_in_case_is_refused(tmp_path, take):
    gallery = fx.Gallery(tmp_path / "g.db")
    _, second = gallery.enroll_all([take(0), take(1)], ["Strauß", "STRAUSS"])
    assert not second and "in case from Strauß" in second.message
    with pytest.raises(fx.InputError, match="but Strauß is"):
        gallery.remove("strauß")


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("own", [1, 2])
def test_a_wrongly_labelled_scan_is_the_one_refused(place, own, tmp_path, take):
    scans = [take(0, number) for number in range(own)]
    scans.insert(place := min(place, own), take(1, 2))
    names = ["ada"] * len(scans) + ["bob", "cy"]
    results = fx.Gallery(tmp_path / "g.db").enroll_all([*scans, take(1), take(2)], names)
    assert [number for number, result in enumerate(results) if not result] == [place]
    assert "does look like bob" in results[place].message


def test_a_second_name_is_warned_of_from_the_first_person(tmp_path, take):
    gallery = fx.Gallery(tmp_path / "g.db")
    gallery.enroll("ada", take(0))
    assert gallery.enroll("eve", take(0, 2)).warnings == ["eve looks like ada, who is enrolled too"]
    assert not gallery.enroll("bob", take(1)).warnings
