"""The SQLite file: who may read it, which files are refused, and transactions that wait."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from face3dx.errors import InputError
from face3dx.files import check_format, reading
from face3dx.storage.journal import discard_foreign_journal, next_serial, set_serial, sqlite_uri

APPLICATION_ID = int.from_bytes(b"f3dx")
FORMAT_VERSION = 2
PAGE = 4096  # bytes
LONGEST_WAIT, NAP = 600.0, 0.1  # seconds; SQLite's own wait cannot be interrupted, so it is short
RESTORE = "`face3dx restore` puts a backup in its place."

SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # `code`, and every blob but a region or a given model, are a cache that a rebuild makes again.
    "CREATE TABLE scans (id INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL,"
    " digest BLOB NOT NULL, details TEXT NOT NULL, noise REAL NOT NULL, spacing REAL NOT NULL,"
    " coverage REAL NOT NULL, code BLOB NOT NULL)",
    "CREATE INDEX scans_by_subject ON scans (subject)",
    "CREATE TABLE blobs (owner INTEGER NOT NULL, kind TEXT NOT NULL, padding BLOB NOT NULL,"
    " data BLOB NOT NULL, UNIQUE (owner, kind))",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
# At the first write to format 1. Its cache is of no more use, and holds what its people taught.
UPGRADE = (
    "DROP TABLE pairs",
    "DELETE FROM blobs WHERE kind != 'region' AND"
    " (owner > 0 OR (SELECT value FROM settings WHERE name = 'model') = 'null')",
    "DELETE FROM settings WHERE name IN ('cohort', 'descriptions')",
    "UPDATE scans SET code = x''",
    SCHEMA[-1],
)


class DamagedError(InputError):
    """Only a backup can mend the file."""


class UnrecognisedError(DamagedError):
    """Nothing shows that the file ever was a gallery."""


def is_unmade(path: Path) -> bool:
    with reading(path):
        return not path.exists() or (path.is_file() and not path.stat().st_size)


@contextmanager
def transaction(
    path: Path, write: bool = False, commit: bool = True
) -> Iterator[sqlite3.Connection]:
    """One view of the file, on a connection of its own, which threads and `fork` cannot share.

    The first write makes the file. The journal is SQLite's plain one, which goes at each commit:
    a write-ahead log would keep a removed face for as long as any reader stayed.
    """
    if write and is_unmade(path):
        with reading(path), suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    with reading(path):
        if not path.is_file():
            raise InputError("is not a file" if path.exists() else "there is no such gallery")
        discard_foreign_journal(file := path.resolve())
    try:
        address = sqlite_uri(file, "mode=rw")
        with closing(
            sqlite3.connect(address, timeout=NAP, isolation_level=None, uri=True)
        ) as connection:
            _patiently(connection, "PRAGMA synchronous = EXTRA")  # which syncs the folder too
            connection.execute("PRAGMA fullfsync = ON")
            connection.execute(f"PRAGMA page_size = {PAGE}")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute("PRAGMA trusted_schema = OFF")
            _patiently(connection, "BEGIN IMMEDIATE" if write else "BEGIN")
            serial = next_serial(connection) if write else None
            version = _check_or_make(connection, path, write)
            if write and commit:  # first, so that the journal starts with the first page
                set_serial(connection, serial)
                for statement in UPGRADE if version == 1 else ():
                    connection.execute(statement)
            yield connection
            if write and commit:  # again, as a new table counts it up too
                set_serial(connection, serial)
            _patiently(connection, "COMMIT" if commit else "ROLLBACK")
    except sqlite3.Error as error:
        raise _explain(error).about(path) from error


def _patiently(connection: sqlite3.Connection, statement: str) -> sqlite3.Cursor:
    deadline = time.monotonic() + LONGEST_WAIT
    while True:
        try:
            return connection.execute(statement)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise


def _check_or_make(connection: sqlite3.Connection, path: Path, write: bool) -> int:
    """Gives the format that it was found in."""
    (tables,) = _patiently(connection, "SELECT count(*) FROM sqlite_master").fetchone()
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if write and not tables and is_unmade(path):
        with reading(path):
            path.chmod(0o600)
        for statement in SCHEMA:
            connection.execute(statement)
    elif application != APPLICATION_ID:
        raise InputError("is not a face3dx gallery").about(path)
    with reading(path):
        check_format(version, FORMAT_VERSION)
    return version


def _explain(error: sqlite3.Error) -> InputError:
    code = getattr(error, "sqlite_errorcode", 0)
    causes = {
        sqlite3.SQLITE_READONLY_DBMOVED: "was replaced meanwhile, and not written. Try again.",
        sqlite3.SQLITE_FULL: "the disk is full, so the gallery was left as it was",
        sqlite3.SQLITE_IOERR: "cannot be read or written. Is the disk full? Nothing was lost.",
        sqlite3.SQLITE_BUSY: f"another process has held it for {LONGEST_WAIT:.0f} s",
        sqlite3.SQLITE_READONLY: "it, or its folder, cannot be written to",
        sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check who owns it and its folder.",
    }
    if cause := causes.get(code, causes.get(code & 0xFF)):
        return InputError(cause)
    if code == sqlite3.SQLITE_NOTADB:
        return UnrecognisedError("is not a face3dx gallery, or its start is damaged")
    return DamagedError(f"is damaged ({error}). {RESTORE}")
