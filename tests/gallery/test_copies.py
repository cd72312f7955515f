"""Backups, restoring, and what a killed writer leaves behind."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import face3dx as fx
from face3dx.files import writing
from face3dx.storage.database import transaction

KILLED = """
import os, sys
from pathlib import Path
from face3dx.storage.database import transaction

with transaction(Path(sys.argv[1]), write=True) as connection:
    connection.execute("DELETE FROM blobs")
    connection.execute("INSERT INTO blobs VALUES (0, '', x'', randomblob(9000000))")
    os._exit(0)
"""


def kill_a_writer(path):
    """After it has changed more than SQLite holds in memory."""
    subprocess.run([sys.executable, "-c", KILLED, path], check=True)
    assert Path(f"{path}-journal").read_bytes()[0]


def copy_as_0_1_0_did(path, copy):
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)


def test_a_backup_is_whole_private_and_replaces_nothing(staff_file, tmp_path, take):
    copy = tmp_path / "copy.db"
    fx.Gallery(staff_file).backup(copy)
    assert fx.Gallery(copy).identify(take(0, 1)) == fx.Gallery(staff_file).identify(take(0, 1))
    assert copy.stat().st_mode & 0o777 == staff_file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(fx.InputError, match="exists"):
        fx.Gallery(staff_file).backup(copy)


def test_a_killed_writer_s_own_journal_is_played(staff):
    before = staff.path.read_bytes()
    kill_a_writer(staff.path)
    assert staff.path.read_bytes() != before and len(staff.subjects()) == 20
    assert staff.path.read_bytes() == before


@pytest.mark.parametrize(
    "back_up", [lambda path, copy: fx.Gallery(path).backup(copy), copy_as_0_1_0_did, shutil.copy]
)
@pytest.mark.parametrize("put_back", [os.replace, shutil.copyfile])
@pytest.mark.parametrize("new_file", [False, True])
def test_a_copy_that_is_put_back_by_hand_is_safe(back_up, put_back, new_file, staff, tmp_path):
    back_up(staff.path, copy := tmp_path / "copy.db")
    saved = copy.read_bytes()
    staff.path.unlink() if new_file else staff.remove("p3")
    kill_a_writer(staff.path)
    put_back(copy, staff.path)
    assert len(staff.subjects()) == 20 and staff.path.read_bytes() == saved
    assert not list(tmp_path.glob("*-journal"))


@pytest.mark.parametrize(
    "mishap",
    [
        kill_a_writer,
        Path.unlink,
        lambda path: fx.Gallery(path).remove("p0"),
        lambda path: os.truncate(path, 200_000),
        lambda path: path.write_bytes(path.read_bytes()[:100] + bytes(path.stat().st_size - 100)),
    ],
)
def test_restoring_leaves_the_backup_in_place(mishap, staff, take, tmp_path):
    staff.backup(copy := tmp_path / "copy.db")
    saved, expected = copy.read_bytes(), staff.identify(take(0, 1))
    mishap(staff.path)
    fx.Gallery(staff.path).restore(copy)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy.db", "staff.db"]
    assert staff.identify(take(0, 1)) == expected and copy.read_bytes() == saved
    assert staff.path.stat().st_mode & 0o777 == 0o600


def test_a_file_that_may_be_no_gallery_is_kept(staff_file, tmp_path, face3dx):
    (tmp_path / "notes").write_text("my only notes")
    run = face3dx("restore", "notes", staff_file)
    (kept,) = tmp_path.glob("notes.*")
    assert run.returncode == 0 and kept.name in run.stderr and kept.read_text() == "my only notes"
    assert len(fx.Gallery(tmp_path / "notes").subjects()) == 20


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved[:-5000],
        lambda saved: saved[:2_000_000] + b"\xff" * 9000 + saved[2_009_000:],
        lambda saved: b"",
    ],
)
def test_a_damaged_backup_is_refused(damage, staff, tmp_path):
    before = staff.path.read_bytes()
    (tmp_path / "copy.db").write_bytes(damage(before))
    with pytest.raises(fx.InputError, match=r"copy\.db: .*(damaged|not a face3dx gallery)"):
        staff.restore(tmp_path / "copy.db")
    assert staff.path.read_bytes() == before and len(list(tmp_path.iterdir())) == 2


def test_the_folder_is_synced(staff, tmp_path, monkeypatch):
    with transaction(staff.path) as connection:
        assert connection.execute("PRAGMA synchronous").fetchone() == (3,)  # EXTRA
    synced, path = [], tmp_path / "new"
    monkeypatch.setattr(os, "fsync", lambda f: synced.append((os.fstat(f).st_ino, path.exists())))
    with writing(path) as file:
        file.write(b"whole")
    assert synced == [(path.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


def test_restoring_says_who_is_no_longer_enrolled(staff, take, tmp_path, caplog):
    staff.backup(tmp_path / "copy.db")
    staff.enroll("newcomer", take(30))
    staff.restore(tmp_path / "copy.db")
    assert caplog.messages == ["not in the backup, so no longer enrolled: newcomer"]


def test_restoring_says_that_the_rate_goes_back(staff, tmp_path, caplog):
    staff.backup(tmp_path / "copy.db")
    staff.false_match_rate = 0.002
    staff.restore(tmp_path / "copy.db")
    assert "was 0.2%, and is now the backup's 1%" in caplog.text and staff.false_match_rate == 0.01


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_a_copy_does_not_wait_for_numpy(command, staff_file, tmp_path):
    files = [staff_file, tmp_path / "new.db"][:: 1 if command == "backup" else -1]
    words = [sys.executable, "-X", "importtime", "-m", "face3dx", command, *files]
    run = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "sqlite3" in run.stderr and "numpy" not in run.stderr
    assert fx.Gallery(tmp_path / "new.db").scans() == fx.Gallery(staff_file).scans()


def test_an_open_gallery_sees_a_batch_that_was_undone_and_enrolled_again(staff, take, tmp_path):
    admin, copy = fx.Gallery(staff.path), shutil.copy(staff.path, tmp_path / "copy.db")
    for name, person in (("wrong", 30), ("right", 31)):
        shutil.copy(copy, staff.path)
        admin.enroll(name, take(person))
        admin.enroll("last", take(32))
        assert staff.identify(take(person, 1)).subject == name


def test_a_damaged_gallery_is_not_backed_up(staff, tmp_path):
    saved = staff.path.read_bytes()
    staff.path.write_bytes(saved[:2_000_000] + b"\xff" * 9000 + saved[2_009_000:])
    with pytest.raises(fx.InputError, match=r"staff\.db: .*damaged"):
        staff.backup(tmp_path / "copy.db")
    assert list(tmp_path.iterdir()) == [staff.path]


def test_a_backup_is_not_given_the_journals_name(staff):
    with pytest.raises(fx.InputError, match="journal"):
        staff.backup(f"{staff.path}-journal")


@pytest.mark.parametrize(("before", "after"), [(0o660, 0o660), (0o644, 0o600)])
def test_a_restored_gallery_keeps_its_groups_rights(before, after, staff, tmp_path):
    staff.path.chmod(before)
    staff.backup(tmp_path / "copy.db")
    staff.restore(tmp_path / "copy.db")
    modes = [file.stat().st_mode & 0o777 for file in (staff.path, tmp_path / "copy.db")]
    assert modes == [after, 0o600]


def test_a_full_or_closed_output_does_not_say_no_match(staff_file):
    words = [sys.executable, "-m", "face3dx", "list", staff_file]
    with Path("/dev/full").open("wb") as full:
        run = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert run.returncode == 2 and "No space left" in run.stderr and "Traceback" not in run.stderr
    command = subprocess.Popen(words, stdout=subprocess.PIPE)
    command.stdout.close()
    assert command.wait() == 128 + signal.SIGPIPE
