"""Every caller gives the answers of the same matcher."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import colormaps

import face3dx as fx
from face3dx.demo import Person, photograph


def poor(person, take):
    """Hard enough that some are missed, so that two matchers would differ."""
    rng = np.random.default_rng([person, take])
    turn = rng.uniform(-1, 1, 3) * (55, 25, 10) * bool(take)
    expression = ("neutral", "smile", "surprise", "pout")[take]
    shot = photograph(
        Person(200 + person),
        10 * person + take,
        expression,
        turn,
        1 + 1.2 * (take > 1),
        3 + 1.5 * (take > 1),
    )
    return fx.Scan(shot.scan().points)


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """Eight people, half of them enrolled twice, with two probes each.

    One probe is of another of them, and one of an outsider, so that every kind of error is counted.
    """
    home, rows = tmp_path_factory.mktemp("poor"), ["path,subject,role"]
    for person, take in np.ndindex(8, 4):
        if take != 1 or person % 2:
            shown = {(6, 3): 5, (7, 3): 9}.get((person, take), person)
            np.save(home / f"{person}-{take}.npy", poor(shown, take).points)
            rows.append(f"{person}-{take}.npy,p{person},{'probe' if take > 1 else 'gallery'}")
    (home / "list.csv").write_text("\n".join(rows))
    return fx.load_dataset(home / "list.csv")


@pytest.mark.parametrize("preset", [None, "default", "2005"])
def test_a_recognizer_and_a_gallery_rank_and_score_alike(preset, manifest, others, tmp_path):
    people, probes = map(manifest.with_role, ("gallery", "probe"))
    training = fx.load_dataset(others)[:15]
    model = preset and fx.train(training.scans, training.subjects, preset)
    recognizer = fx.Recognizer(model=model).fit(people.scans, people.subjects)
    gallery = fx.Gallery(tmp_path / "g.db", model)
    for scan, subject in zip(people.scans[::-1], people.subjects[::-1], strict=True):
        gallery.enroll(subject, scan, force=True)
    matches = recognizer.match(probes.scans)
    for scan, fused, scores in zip(probes.scans, matches.fused, matches.scores, strict=True):
        candidates = gallery.identify(scan).candidates
        places = np.searchsorted(recognizer.classes_, [c.subject for c in candidates])
        assert fused[places] == pytest.approx(np.sort(fused)[:5], abs=0.01)
        assert [c.score for c in candidates] == pytest.approx(scores[places], abs=0.01)


def test_evaluate_counts_the_gallery_s_own_decisions(manifest, tmp_path):
    data = manifest[[not path.endswith("-1.npy") for path in manifest.paths]]
    people, probes = map(data.with_role, ("gallery", "probe"))
    result = fx.evaluate(data)
    (trial,), gallery = result.scores.trials, fx.Gallery(tmp_path / "g.db")
    gallery.enroll_all(people.scans, people.subjects)
    named = np.array([gallery.identify(scan).subject or "" for scan in probes.scans])
    assert 0 < result.decisions.members_named == np.mean(named == probes.subjects) < 1
    assert (
        0 < result.decisions.members_misnamed == np.mean((named != "") & (named != probes.subjects))
    )

    strangers = []
    for scan, subject in zip(people.scans, people.subjects, strict=True):
        gallery.remove(subject)
        strangers += map(gallery.identify, probes[probes.subjects == subject].scans)
        gallery.enroll(subject, scan)
    assert 0 < result.decisions.strangers_named == np.mean(list(map(bool, strangers)))
    assert np.nanmax(trial.as_strangers.scores, axis=1) == pytest.approx(
        [s.score for s in strangers], abs=0.01
    )
    assert str(result).index("Members named") < str(result).index("Rank-1")


def test_compare_is_a_gallery_of_one_in_either_order(take, tmp_path):
    gallery = fx.Gallery(tmp_path / "g.db")
    gallery.enroll("ada", fx.register(take(0)))
    assert not gallery.enroll("ada", take(0)).added
    for probe, same in ((take(0, 2), True), (take(1, 2), False)):
        results = [
            fx.compare(probe, take(0)),
            fx.compare(fx.register(take(0)), [probe]),
            gallery.verify("ada", probe),
            gallery.identify(fx.register(probe)),
        ]
        assert list(map(bool, results)) == 4 * [same]
        assert [r.score for r in results] == pytest.approx(
            4 * [results[0].score], rel=2e-3, abs=0.01
        )


def test_compare_on_the_command_line(face3dx, folder):
    first, again, other = (
        folder / name for name in ("person00/0.ply", "person00/1_depth.png", "person01/0.ply")
    )
    runs = [face3dx("compare", first, scan) for scan in (again, other, "absent.ply")]
    assert [run.returncode for run in runs] == [0, 1, 2]
    assert [run.stdout.partition("\n")[0] for run in runs] == ["match", "no match", ""]


def test_a_face_that_has_been_used_can_go_to_another_process(take):
    face = fx.register(take(0))
    before = fx.compare(take(0, 1), face)
    assert fx.compare(take(0, 1), pickle.loads(pickle.dumps(face))) == before


@pytest.mark.parametrize("axis", [1, 2])
def test_colours_that_are_painted_by_a_coordinate_are_no_texture(axis, take, caplog):
    def painted(points):
        along = (points[:, axis] - points[:, axis].min()) / np.ptp(points[:, axis])
        return fx.Scan(points, colormaps["jet"](along, bytes=True)[:, :3])

    one, other = take(0).points, take(1).points
    assert fx.compare(painted(one), painted(other)) == fx.compare(fx.Scan(one), fx.Scan(other))
    assert "only show depth" in caplog.text and fx.register(take(0)).colors is not None


def test_each_person_s_best_scan_is_compared_in_full_when_they_have_several(take):
    shots = [(person, number) for person in range(3) for number in range(3)]
    preset = replace(fx.PRESETS["default"], shortlist=4)
    recognizer = fx.Recognizer(preset).fit([take(*shot) for shot in shots], [p for p, _ in shots])
    matches = recognizer.match([take(0, 3)])
    compared = np.isfinite(matches.experts["ICP-GAP"]).reshape(3, 3)
    assert compared[0].all() and compared.any(axis=1).all() and not compared.all()
