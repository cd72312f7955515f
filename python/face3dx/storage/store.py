"""What a gallery keeps, within one transaction."""

import json
import secrets
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from face3dx.errors import InputError
from face3dx.rates import DEFAULT_RATE, as_rate
from face3dx.storage.database import PAGE, DamagedError

GALLERY = 0  # the owner of the blobs that belong to no scan


class Row(NamedTuple):
    id: int
    subject: str
    digest: bytes
    noise: float
    spacing: float
    code: bytes


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._run, self._connection, self.path = connection.execute, connection, path

    def setting(self, name: str, default: Any = None) -> Any:
        found = self._run("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return self._parse(found[0]) if found else default

    def rate(self) -> float:
        return as_rate(self.setting("false_match_rate", DEFAULT_RATE))

    def set(self, **settings: Any) -> None:
        values = [(name, json.dumps(value)) for name, value in settings.items()]
        self._connection.executemany("REPLACE INTO settings VALUES (?, ?)", values)

    def new_epoch(self) -> str:
        """Tells every reader that more has changed than the addition of scans."""
        self.set(epoch=(epoch := secrets.token_hex(8)))
        return epoch

    def add_scan(self, subject: str, digest: bytes, details: Mapping[str, Any]) -> int:
        insert = "INSERT INTO scans VALUES (NULL, ?, ?, ?, 0, 0, 0, x'')"
        marked = json.dumps({**details, "nonce": secrets.token_hex(8)})
        return self._run(insert, (subject, digest, marked)).lastrowid or 0

    def set_quality(self, scan: int, quality: Mapping[str, Any], measures: Iterable[float]) -> None:
        """`measures` are the noise, the spacing and the coverage."""
        self._run(
            "UPDATE scans SET details = json_set(details, '$.quality', json(?)),"
            " noise = ?, spacing = ?, coverage = ? WHERE id = ?",
            (json.dumps(quality), *map(float, measures), scan),
        )

    def set_code(self, scan: int, code: bytes) -> None:
        self._run("UPDATE scans SET code = ? WHERE id = ?", (code, scan))

    def rows(self, after: int = 0, most: int = -1, codes: bool = True) -> list[Row]:
        fields = ", ".join(Row._fields if codes else [*Row._fields[:-1], "x''"])
        query = f"SELECT {fields} FROM scans WHERE id > ? ORDER BY id LIMIT ?"
        return list(map(Row._make, self._run(query, (after, most))))

    def details(self, subject: str | None = None) -> Iterator[tuple[int, str, dict[str, Any]]]:
        which, values = ("", ()) if subject is None else ("WHERE subject = ?", (subject,))
        for scan, name, details in self._run(
            f"SELECT id, subject, details FROM scans {which} ORDER BY id", values
        ):
            yield scan, name, {k: v for k, v in self._parse(details).items() if k != "nonce"}

    def mark(self, scan: int) -> Any:
        """Tells this enrolment from any other, even of the same scan after a restore."""
        return self._run("SELECT digest, details FROM scans WHERE id = ?", (scan,)).fetchone()

    def identity(self, scan: int) -> tuple[str, bytes] | None:
        """The scan's subject and digest, if it is there."""
        return self._run("SELECT subject, digest FROM scans WHERE id = ?", (scan,)).fetchone()

    def refusals(self) -> dict[int, str]:
        """The stored scans that would now be refused, and why."""
        return {int(scan): why for scan, why in self.setting("refused", {}).items()}

    def subjects(self) -> list[str]:
        return sorted(name for (name,) in self._run("SELECT DISTINCT subject FROM scans"))

    def put(self, owner: int, kind: str, data: bytes) -> None:
        """SQLite may leave stale copies of the start of a row behind, so that is only padding."""
        checked = zlib.crc32(data).to_bytes(4) + data
        self._run("REPLACE INTO blobs VALUES (?, ?, zeroblob(?), ?)", (owner, kind, PAGE, checked))

    def get(self, owner: int, kind: str) -> memoryview:
        found = self._run(
            "SELECT data FROM blobs WHERE owner = ? AND kind = ?", (owner, kind)
        ).fetchone()
        data = memoryview(found[0] if found and isinstance(found[0], bytes) else b"?")
        if zlib.crc32(data[4:]).to_bytes(4) != data[:4]:
            if owner == GALLERY:
                raise self.damaged(f"its {kind}")
            lasting = kind == "region"
            raise self.damaged(
                f"the {kind} of scan {owner}", "Remove that scan" if lasting else "Rebuild it"
            )
        return data[4:]

    def kinds(self, owner: int) -> list[str]:
        return [kind for (kind,) in self._run("SELECT kind FROM blobs WHERE owner = ?", (owner,))]

    def forget_learning(self) -> None:
        self._run("DELETE FROM blobs WHERE owner = ? AND kind = 'learned'", (GALLERY,))
        self.set(learned_from=[])

    def clear_cache(self) -> None:
        self._run("DELETE FROM blobs WHERE kind != 'region'")

    def erase(self, scans: Sequence[int]) -> None:
        """Deleted pages are zeroed, but a page that stays may hold stale copies of a row that has
        moved. So the table with the names is emptied, and filled again without these scans.
        """
        self._connection.executemany("DELETE FROM blobs WHERE owner = ?", zip(scans))
        gone = {*scans}
        kept = [row for row in self._run("SELECT * FROM scans") if row[0] not in gone]
        self._run("DELETE FROM scans")
        self._connection.executemany("INSERT INTO scans VALUES (?, ?, ?, ?, ?, ?, ?, ?)", kept)

    def check(self) -> None:
        """Reads all of the file."""
        if self._run("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise self.damaged("its structure")
        for (value,) in self._run("SELECT value FROM settings UNION ALL SELECT details FROM scans"):
            self._parse(value)
        for owner, kind in self._run(
            "SELECT owner, kind FROM blobs UNION SELECT id, 'region' FROM scans"
        ).fetchall():
            self.get(owner, kind)

    def damaged(self, what: str, way_out: str = "") -> InputError:
        advice = f"{way_out}, or restore" if way_out else "Restore"
        message = f"{what} is damaged. {advice} the gallery from a backup."
        return DamagedError(message).about(self.path)

    def _parse(self, text: str) -> Any:
        try:
            return json.loads(text)
        except (TypeError, ValueError) as error:
            raise self.damaged("a record") from error
