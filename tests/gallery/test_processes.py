"""With real processes."""

import json
import pickle
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import pytest

import face3dx as fx

ENROL = """
import pickle, resource, sys
import face3dx as fx

path, prefix, limit = sys.argv[1], sys.argv[2], int(sys.argv[3])
gallery, scans = fx.Gallery(path, n_jobs=1), pickle.load(sys.stdin.buffer)
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
try:
    for number, scan in enumerate(scans):
        gallery.enroll(f"{prefix}{number}", scan)
        print(f"{prefix}{number}", flush=True)
except fx.InputError as error:
    sys.exit(str(error))
"""


def enrolling(path, prefix, scans, limit=2**40):
    with (path.parent / prefix).open("w+b") as given:
        pickle.dump(scans, given)
        given.seek(0)
        command = [sys.executable, "-c", ENROL, path, prefix, str(limit)]
        return subprocess.Popen(
            command, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )


def is_sound(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_an_enrolment_that_returned_survives_a_kill_in_the_middle_of_the_next(staff, take):
    writer, journal = (
        enrolling(staff.path, "new", [take(30 + i) for i in range(8)]),
        staff.path.with_name("staff.db-journal"),
    )
    returned = [writer.stdout.readline().strip() for _ in range(2)]
    while not journal.exists() and writer.poll() is None:
        time.sleep(0.001)
    assert journal.stat().st_mode & 0o077 == 0
    writer.kill()
    returned += writer.communicate()[0].split()
    assert {*returned} <= {*staff.subjects()} and len(staff.subjects()) < 28
    assert staff.identify(take(31, 1)).subject == "new1" and is_sound(staff.path)
    assert staff.enroll("after", take(39)).added


def test_a_full_disk_loses_nothing(staff, take):
    writer = enrolling(
        staff.path, "new", [take(30 + i) for i in range(8)], staff.path.stat().st_size + 600_000
    )
    returned, error = writer.communicate()
    assert "disk full" in error and len(staff.subjects()) == 20 + len(returned.split()) < 28
    assert staff.identify(take(0, 1)).subject == "p0" and is_sound(staff.path)


def test_writers_share_a_new_file_and_a_reader_sees_them(tmp_path, take):
    reader = fx.Gallery(tmp_path / "shared.db")
    writers = [
        enrolling(reader.path, name, [take(first + i) for i in range(10)])
        for name, first in (("a", 0), ("b", 10))
    ]
    copies = []
    while any(writer.poll() is None for writer in writers):
        reader.identify(take(12, 1))
        if len(reader.subjects()) > 5 * len(copies):
            reader.backup(copy := tmp_path / f"copy{len(copies)}.db")
            copies.append(copy)
        time.sleep(0.2)
    assert [writer.communicate()[1] for writer in writers] == ["", ""]
    assert len(reader.subjects()) == 20 and reader.identify(take(12, 1)).subject == "b2"
    assert copies and all(
        is_sound(copy) and fx.Gallery(copy).identify(take(0, 1)).candidates for copy in copies
    )


def test_a_gallery_can_be_sent_to_a_worker(staff, take):
    expected = staff.identify(take(0, 1))
    with ProcessPoolExecutor(1) as pool:
        assert pool.submit(staff.identify, take(0, 1)).result() == expected
    assert len(pickle.dumps(staff)) < 1000


def test_the_commands(face3dx, tmp_path, folder, staff):
    first, second, other = (
        next((folder / name).glob(take))
        for name, take in (("person00", "0.ply"), ("person00", "2.ply"), ("person01", "0.ply"))
    )
    name = "[red]007\x1b[2J"
    assert face3dx("enroll", "staff.db", "--subject", name, first).returncode == 0
    result = json.loads(face3dx("identify", "staff.db", second, first, "--json", "-").stdout)
    assert (result["decision"], result["subject"]) == ("match", name)
    assert [face3dx("verify", "staff.db", name, scan).returncode for scan in (second, other)] == [
        0,
        1,
    ]
    refused = face3dx("enroll", "staff.db", "--subject", name, other)
    assert refused.returncode == 2 and "does not look like" in refused.stderr
    assert face3dx("identify", "staff.db", other).returncode == 1
    loose = face3dx("identify", "staff.db", first, "--false-match-rate", 0.5, "--json", "-")
    assert json.loads(loose.stdout)["false_match_rate"] == 0.5 and staff.false_match_rate == 0.01
    assert face3dx("rate", "staff.db", 0.03).returncode == 0 and staff.false_match_rate == 0.03
    assert "[red]007\\x1b[2J" in face3dx("list", "staff.db").stdout
    assert face3dx("backup", "staff.db", "copy.db").returncode == 0
    assert face3dx("remove", "staff.db", name, "--scan", 21).returncode == 0
    assert face3dx("rebuild", "copy.db", "--false-match-rate", 0.02).returncode == 0
    assert (
        name not in staff.subjects() and fx.Gallery(tmp_path / "copy.db").false_match_rate == 0.02
    )


@pytest.mark.parametrize(
    "command", [("identify", "x.ply", "--false-match-rate", 0.1), ("list",), ("backup", "b.db")]
)
def test_a_mistyped_path_makes_no_gallery(command, face3dx, tmp_path):
    run = face3dx(command[0], "stuff.db", *command[1:])
    assert run.returncode == 2 and "no such gallery" in run.stderr and not list(tmp_path.iterdir())


def test_a_folder_is_enrolled_whole_but_a_manifest_by_its_roles(folder, tmp_path):
    assert len(fx.load_dataset(folder).for_enrolment()) == 18
    rows = [
        f"{folder}/person00/{take}.ply,a,{role}" for take, role in ((0, "gallery"), (2, "probe"))
    ]
    (tmp_path / "roles.csv").write_text("\n".join(["path,subject,role", *rows]))
    assert list(fx.load_dataset(tmp_path / "roles.csv").for_enrolment().roles) == ["gallery"]
