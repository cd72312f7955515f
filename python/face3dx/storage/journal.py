"""Telling a gallery's own rollback journal from one that the file before it left behind.

SQLite plays a killed writer's journal into whichever file has the gallery's name, which would
destroy a copy that was moved there. So every write counts up a serial number in the file's first
page, every copy starts from a random one, and the journal holds that page as it was.
"""

import fcntl
import os
import secrets
import sqlite3
import struct
from contextlib import closing, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

# From SQLite's "Database File Format".
MAGIC = bytes.fromhex("d9d505f920a163d7")
HEADER = struct.Struct(">8sIIIII")  # magic, records, nonce, pages before, sector size, page size
FIRST_PAGE = struct.Struct(">I40xi")  # a record's page number, and the schema cookie in page 1
SERIALS, ROUND = 2**30, 2**20  # only a new gallery's first commit has a round serial


def sqlite_uri(path: Path, options: str) -> str:
    """Of an absolute path. `Path.as_uri` would import HTTP."""
    return f"file:{quote(os.fsencode(path))}?{options}"


def serial_of(connection: sqlite3.Connection) -> int:
    """It is kept as the schema cookie, the one number of the header that is free to change."""
    return connection.execute("PRAGMA schema_version").fetchone()[0]


def set_serial(connection: sqlite3.Connection, serial: int | None = None) -> None:
    connection.execute(f"PRAGMA schema_version = {serial or secrets.randbelow(SERIALS)}")


def next_serial(connection: sqlite3.Connection) -> int:
    serial = serial_of(connection)
    return serial + 1 if serial else ROUND * (1 + secrets.randbelow(SERIALS // ROUND))


def discard_foreign_journal(path: Path) -> None:
    # A file that SQLite cannot read without its journal is half written, and so no copy.
    with (
        suppress(FileNotFoundError, struct.error, sqlite3.DatabaseError),
        (name := Path(f"{path}-journal")).open("rb") as journal,
    ):
        fcntl.flock(journal, fcntl.LOCK_EX)
        magic, records, _, _, sector, page = HEADER.unpack(journal.read(HEADER.size))
        if magic != MAGIC:  # nothing has been written yet, and SQLite ignores it
            return
        before = _serial_before(journal, range(sector, sector + records * (page + 8), page + 8))
        # Not by `open`: closing the file would drop the locks of this process's other threads.
        with closing(sqlite3.connect(sqlite_uri(path, "immutable=1"), uri=True)) as connection:
            serial = serial_of(connection)
        own = serial % ROUND == 0 if before is None else serial - before in (0, 1)
        if not own and os.fstat(journal.fileno()).st_nlink:  # else its writer has since finished
            name.unlink()


def _serial_before(journal: IO[bytes], records: range) -> int | None:
    """None if the file was new."""
    for place in records:
        number, serial = FIRST_PAGE.unpack(os.pread(journal.fileno(), FIRST_PAGE.size, place))
        if number == 1:
            return serial
    return None
