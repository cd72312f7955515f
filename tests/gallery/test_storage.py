import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import face3dx as fx
from face3dx.demo import Person, photograph
from face3dx.progress import showing_progress
from face3dx.storage.database import transaction
from face3dx.storage.store import Store

STORED = Path(__file__).parents[1] / "stored"


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def pieces_of(path, scan):
    """Short runs of bytes from all that is kept of a scan."""
    blobs = [data for (data,) in run_sql(path, f"SELECT data FROM blobs WHERE owner = {scan}")]
    blobs += run_sql(path, f"SELECT code FROM scans WHERE id = {scan}")[0]
    pieces = (
        blob[i : i + 24]
        for blob in blobs
        for i in range(len(blob) - 24, 200 * (len(blob) > 300), -3000)
    )
    return [piece for piece in pieces if len(set(piece)) > 16]


def test_removal_leaves_neither_name_nor_face_and_refits(staff, take):
    name = "Zebulon Quixote-Vanishing"
    scans = [staff.enroll(name, take(30, i)).scan for i in (0, 1)]
    staff.enroll_all([take(31), take(32)], ["later", "last"])
    pieces = [piece for scan in scans for piece in pieces_of(staff.path, scan)]
    learned = run_sql(staff.path, "SELECT data FROM blobs WHERE owner = 0")
    assert len(pieces) > 50 and name.encode() in staff.path.read_bytes()

    reader = fx.Gallery(staff.path)
    assert reader.identify(take(30, 2)).subject == name
    staff.remove(name)
    left = staff.path.read_bytes()
    assert [path.name for path in staff.path.parent.iterdir()] == ["staff.db"]
    assert b"Quixote" not in left and not any(piece in left for piece in pieces)
    assert run_sql(staff.path, "SELECT data FROM blobs WHERE owner = 0") != learned
    assert reader.identify(take(30, 2)).subject is None


def test_no_stale_copy_of_a_name_survives_in_a_large_table(staff):
    rng = np.random.default_rng(0)
    names = [f"name-{number:09d}" for number in rng.integers(0, 10**9, 3000)]
    with transaction(staff.path, write=True) as connection:
        store = Store(connection, staff.path)
        scans = [store.add_scan(name, b"", {}) for name in names]
        for scan in scans:
            store.set_code(scan, bytes(int(rng.integers(400))))
    with transaction(staff.path, write=True) as connection:
        Store(connection, staff.path).erase(scans[::7])
    left = staff.path.read_bytes()
    assert [name.encode() in left for name in names] == [i % 7 > 0 for i in range(3000)]


def test_a_person_in_the_model_leaves_that_too(model, tmp_path, take):
    gallery = fx.Gallery(tmp_path / "g.db", model)
    gallery.enroll("trainee13", take(63, 1))
    gallery.remove("trainee13")
    left = gallery.path.read_bytes()
    assert b"trainee13" not in left and b"trainee14" in left
    assert fx.Gallery(gallery.path, model).subjects() == []


def test_another_model_is_an_error_until_a_rebuild(staff, model, take, tmp_path):
    before = staff.identify(take(0, 1))
    with pytest.raises(fx.InputError, match="rebuild"):
        fx.Gallery(staff.path, model)
    staff.rebuild()
    assert staff.identify(take(0, 1)).score == pytest.approx(before.score, rel=1e-3)

    fx.Gallery(staff.path).rebuild(model)
    model.save(tmp_path / "lab.f3m")
    after = fx.Gallery(staff.path, fx.load_model(tmp_path / "lab.f3m")).identify(take(0, 1))
    assert after.subject == "p0" and after.score != before.score
    assert staff.identify(take(0, 1)) == after


def test_a_rebuild_that_fails_changes_nothing(staff, model, monkeypatch):
    before = staff.path.read_bytes()
    monkeypatch.setattr("face3dx.gallery.view.View.learn", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        staff.rebuild(model)
    assert staff.path.read_bytes() == before


def test_the_cache_of_another_release_is_made_again(staff, take):
    run_sql(staff.path, "UPDATE settings SET value = 0 WHERE name = 'features'")
    run_sql(staff.path, "DELETE FROM blobs WHERE owner > 0 AND kind != 'region'")
    assert staff.identify(take(0, 1)).subject == "p0"


DAMAGE = {
    "newer": lambda path: run_sql(path, "PRAGMA user_version = 3"),
    "another database": lambda path: run_sql(path, "PRAGMA application_id = 0"),
    "text": lambda path: path.write_text("path,subject\n"),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:200_000]),
    "a changed face": lambda path: run_sql(
        path, "UPDATE blobs SET data = substr(data, 2) WHERE kind = 'expert ProjectiveIcp'"
    ),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_newer_or_damaged_file_is_refused_and_untouched(damage, staff, take):
    damage(staff.path)
    before = staff.path.read_bytes()
    for call in (lambda: staff.identify(take(0, 1)), lambda: staff.enroll("new", take(30))):
        with pytest.raises(
            fx.InputError, match=r"staff\.db.*(Upgrade|not a face3dx gallery|damaged)"
        ):
            call()
    assert staff.path.read_bytes() == before


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", ["gallery", "gallery-with-model", "gallery-with-2005-model"])
def test_stored_galleries_open_and_identify(kind, version, tmp_path, caplog):
    name = f"{kind}-{version}.db"
    gallery = fx.Gallery(shutil.copy(STORED / name, tmp_path))
    before, listed = gallery.path.read_bytes(), gallery.scans()
    assert gallery.subjects() == ["Ada", "José", "O'Neil"] and gallery.false_match_rate == 0.05
    assert 0 < gallery.lowest_rate < 0.1 and gallery.path.read_bytes() == before
    probes = [photograph(Person(p), 5, turn=(10, 5, 0), spacing=3).scan() for p in (1, 2, 3, 4)]
    named = [gallery.identify(probe, false_match_rate=0.1).subject for probe in probes]
    assert named == ["Ada", "José", "O'Neil", None]
    assert len(caplog.messages) == (version == 1)  # of the rebuild
    for now, then in zip(gallery.scans(), listed, strict=True):  # the rebuild measured them again
        assert now == replace(then, quality=now.quality)
        assert now.quality.noise == pytest.approx(then.quality.noise, abs=0.05)
    if "model" in name:
        model = name.removeprefix("gallery-with-").replace("2005-model", "model-2005")
        assert fx.Gallery(gallery.path, (STORED / model).with_suffix(".f3m")).identify(
            probes[1], false_match_rate=0.1
        )
    gallery.rebuild(fx.load_model(STORED / f"model-{version}.f3m"))
    assert gallery.identify(probes[1]).subject == "José"


@pytest.mark.parametrize("name", ["gallery-1.db", "gallery-2.db"])
def test_every_candidate_of_a_stored_gallery_scores_as_if_enrolled_today(name, tmp_path):
    stored = fx.Gallery(shutil.copy(STORED / name, tmp_path))
    fresh = fx.Gallery(tmp_path / "fresh.db")
    fresh.enroll_all(
        [photograph(Person(p), spacing=3).scan() for p in (1, 2, 3)], stored.subjects()
    )
    for person in (1, 2, 3):
        probe = fx.register(photograph(Person(person), 5, turn=(10, 5, 0), spacing=3).scan())
        for subject in stored.subjects():
            then, now = (gallery.verify(subject, probe).score for gallery in (stored, fresh))
            assert then == pytest.approx(now, rel=0.1, abs=0.05)


def test_a_removal_from_a_stored_gallery_erases_what_it_had_learned(tmp_path):
    gallery = fx.Gallery(shutil.copy(STORED / "gallery-1.db", tmp_path))
    pieces = pieces_of(gallery.path, 2)
    gallery.remove("José")
    assert not any(piece in gallery.path.read_bytes() for piece in [*pieces, b"FACE-LDA"])
    assert gallery.identify(photograph(Person(3), 5, spacing=3).scan()).subject == "O'Neil"


def test_a_stored_model_warns_once_of_what_has_gone_stale(caplog, tmp_path):
    model = fx.load_model(STORED / "model-1.f3m")
    assert len(caplog.messages) == 1 and "FACE-LDA" in caplog.messages[0]
    assert model.preset.experts == fx.PRESETS["default"].without("TEX-DLIB").experts
    assert len(model.subjects) == 9
    model.save(tmp_path / "again.f3m")
    fx.load_model(tmp_path / "again.f3m"), fx.load_model(STORED / "model-2005-1.f3m")
    assert len(caplog.messages) == 1


def test_a_stored_model_of_a_paper_gives_the_distances_that_it_gave():
    enrolled = [photograph(Person(person), spacing=3).scan() for person in (1, 2, 3)]
    recognizer = fx.Recognizer(model=STORED / "model-2005-1.f3m").fit(enrolled, [1, 2, 3])
    matches = recognizer.match([photograph(Person(2), 5, turn=(10, 5, 0), spacing=3).scan()])
    assert matches.fused.tolist() == [[8, 1, 27]]
    assert matches.experts["Depth-LDA"][0] == pytest.approx([86.58, 3.46, 113.59], abs=0.3)


def test_each_of_a_stored_gallery_s_look_alike_names_can_be_removed(tmp_path, caplog):
    gallery = fx.Gallery(shutil.copy(STORED / "gallery-with-look-alike-names-1.db", tmp_path))
    names = ["Ada Lovelace", "Ada Lovelace ", "Ada\xa0Lovelace", "ada lovelace"]
    assert gallery.subjects() == names
    with pytest.raises(fx.InputError, match="could be any of"):
        gallery.remove(" Ada Lovelace")
    for scan, name in enumerate(names, 1):
        assert gallery.remove(name) == [scan] and gallery.subjects() == names[scan:]
    assert "'Ada\\xa0Lovelace' looks like that name, and is still enrolled" in caplog.messages


def test_a_reader_notices_that_a_backup_was_restored(staff, take, tmp_path):
    staff.enroll_all([take(p, t) for p in (1, 2) for t in (1, 2)], ["p1", "p1", "p2", "p2"])
    staff.backup(tmp_path / "copy.db")
    staff.enroll("p1", take(1, 3))
    assert staff.verify("p1", take(1, 1)).subject == "p1"
    (tmp_path / "copy.db").replace(staff.path)
    fx.Gallery(staff.path).enroll("p2", take(2, 3))  # under the id that p1's scan had
    assert staff.verify("p1", take(2, 3)).subject is None


def test_a_rebuild_does_not_bring_back_someone_who_was_removed_meanwhile(model, tmp_path, take):
    gallery = fx.Gallery(tmp_path / "g.db", model)
    gallery.enroll_all([take(63, 1), take(0)], ["trainee13", "ada"])

    def remove_midway(items, total, description):
        fx.Gallery(gallery.path).remove("trainee13")
        return items

    with showing_progress(remove_midway):
        gallery.rebuild()
    assert b"trainee13" not in gallery.path.read_bytes() and gallery.subjects() == ["ada"]


def test_people_can_be_removed_without_the_code_of_an_expert(tmp_path, take):
    preset = fx.PRESETS["default"].with_experts(fx.Expert("OWN", lambda face: face.points[::50]))
    model = fx.train([take(50 + i) for i in range(4)], range(4), preset)
    fx.Gallery(tmp_path / "g.db", model).enroll_all(map(take, range(3)), ["ada", "bob", "cy"])
    bare = fx.Gallery(tmp_path / "g.db")
    bare.remove("ada")
    assert bare.subjects() == ["bob", "cy"] and bare.lowest_rate == 0.5
    assert fx.Gallery(bare.path, model).identify(take(1, 1)).candidates[0].subject == "bob"
