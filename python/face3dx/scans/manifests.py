"""A dataset's rows, in a table."""

import csv
import io
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from face3dx.errors import InputError
from face3dx.files import check_output, writing
from face3dx.scans.reading import ScanFile
from face3dx.scans.tables import as_key, read_table

FILE_COLUMNS = ("color", "intrinsics", "landmarks")
ROLES = ("train", "gallery", "probe")
OTHER_SPELLINGS = {"colour": "color", "landmark": "landmarks", "intrinsic": "intrinsics"}


def manifest_rows(path: Path) -> Iterator[dict[str, str]]:
    for line, cells in read_table(path, ("path", "subject")):
        row = {OTHER_SPELLINGS.get(name, name): cell for name, cell in cells.items()}
        for name in ("path", "subject"):
            if not row[name]:
                raise InputError(f"line {line} has no {name}")
        role = as_key(row.get("role", ""))
        if role and role not in ROLES:
            raise InputError(f"line {line}: the role {role!r} is not one of {', '.join(ROLES)}")
        yield row | {"role": role}


def check_manifest_output(path: Path) -> None:
    """None is replaced, as its owner may have corrected it."""
    check_output(path, "empty", lambda _: False)


def write_manifest(path: Path, files: Sequence[ScanFile], subjects: Sequence[str]) -> None:
    def cell(file: Path | None) -> str:
        """With "./" before what a spreadsheet would run, or a reader would trim."""
        if not file:
            return ""
        relative = Path(os.path.relpath(file.parent.resolve() / file.name, path.resolve().parent))
        return ("" if relative.parts[0][0].isalnum() else "./") + relative.as_posix()

    named = [name for name in FILE_COLUMNS if any(file.options.get(name) for file in files)]
    table = csv.writer(text := io.StringIO())
    table.writerow(["path", "subject", *named])
    for file, subject in zip(files, subjects, strict=True):
        table.writerow([cell(file.path), subject, *(cell(file.options.get(n)) for n in named)])
    check_manifest_output(path)
    with writing(path) as stream:
        stream.write(text.getvalue().encode("utf-8-sig", "surrogateescape"))


class FileFinder:
    """Finds the files that a manifest names, and remembers those that are not there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.missing: dict[str, None] = {}
        self._listings: dict[Path, dict[str, list[Path]]] = {}
        self.find = cache(self._find)  # many rows name one camera

    def _find(self, cell: str) -> Path:
        written = Path(cell.replace("\\", "/"))
        with suppress(OSError):
            # On other systems than Windows, a backslash may also be part of a name.
            for path in (self.folder / written, self.folder / cell):
                if path.is_file():
                    return path
            path = self.folder
            for part in written.parts:
                path = self._entry(path, part)
            if path.is_file():
                return path
        self.missing[cell] = None
        return self.folder / written

    def _entry(self, folder: Path, name: str) -> Path:
        """Windows and macOS mind neither the case of a name nor how its accents are composed."""
        if (folder / name).exists():
            return folder / name
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            for entry in folder.iterdir():
                self._listings[folder][_folded(entry.name)].append(entry)
        alike = self._listings[folder][_folded(name)]
        return alike[0] if len(alike) == 1 else folder / name

    def check(self) -> None:
        if count := len(self.missing):
            files = "1 file is" if count == 1 else f"{count:,} files are"
            raise InputError(
                f"{files} missing (paths are relative to the manifest): {', '.join(self.missing)}"
            )


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
