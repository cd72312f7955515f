"""Labelled scans: a manifest, or a folder per subject."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.scans.images import is_depth_image
from face3dx.scans.meshes import MESH_SUFFIXES
from face3dx.scans.reading import LazyScans, ScanFile
from face3dx.scans.tables import read_table

ROLES = ("train", "gallery", "probe")
FILE_COLUMNS = ("color", "intrinsics", "landmarks")
OTHER_SPELLINGS = {"colour": "color"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """One entry for each scan in every field. Index it like a NumPy array to take a part."""

    scans: LazyScans
    subjects: Array
    roles: Array  # "train", "gallery" or "probe"
    paths: Array  # as the manifest gives them, or relative to the folder
    conditions: Mapping[str, Array]  # the manifest's other columns

    def __len__(self) -> int:
        return len(self.scans)

    def __getitem__(self, index: slice | Array | list[int]) -> "Dataset":
        conditions = {name: values[index] for name, values in self.conditions.items()}
        return Dataset(
            self.scans[index],
            self.subjects[index],
            self.roles[index],
            self.paths[index],
            conditions,
        )

    def with_role(self, role: str) -> "Dataset":
        return self[self.roles == role]

    def for_training(self) -> "Dataset":
        """The scans with the role "train" or, if there are none, all of them."""
        return self.with_role("train") or self


def load_dataset(path: PathLike, **options: Any) -> Dataset:
    """A manifest, or a folder with a folder of scans for each subject. No scan is read yet.

    `options` are those of `read_scan`. A manifest's own files take their place, except that
    `color=False` and `landmarks=False` always hold.
    """
    path = Path(path)
    for name in ("color", "landmarks"):
        if options.get(name):
            raise InputError(f"one {name} file cannot serve all scans. Use a manifest column.")
    with reading(path, "manifest"):
        folder = path if path.is_dir() else path.parent
        rows = list(_folder_rows(path) if path.is_dir() else _manifest_rows(path))
        if not rows:
            raise InputError(
                "holds no scans. A dataset is a manifest, or a folder with a folder per subject."
            )

    def column(name: str) -> Array:
        return np.array([row[name] for row in rows], dtype=object)

    others = [name for name in rows[0] if name not in ("path", "subject", "role", *FILE_COLUMNS)]
    return Dataset(
        scans=LazyScans(_scan_file(folder, row, options) for row in rows),
        subjects=column("subject"),
        roles=np.array(list(_roles(rows)), dtype=object),
        paths=column("path"),
        conditions={name: column(name) for name in others},
    )


def _manifest_rows(path: Path) -> Iterator[dict[str, str]]:
    for line, cells in read_table(path, ("path", "subject")):
        row = {OTHER_SPELLINGS.get(name, name): cell for name, cell in cells.items()}
        for name in ("path", "subject"):
            if not row[name]:
                raise InputError(f"line {line} has no {name}")
        role = row.get("role", "").lower()
        if role and role not in ROLES:
            raise InputError(f"line {line}: the role {role!r} is not one of {', '.join(ROLES)}")
        yield row | {"role": role, "subject": unicodedata.normalize("NFC", row["subject"])}


def _folder_rows(root: Path) -> Iterator[dict[str, str]]:
    for file in sorted(_files_below(root), key=_natural_order):
        relative = file.relative_to(root)
        if len(relative.parts) > 1 and (
            file.suffix.lower() in MESH_SUFFIXES or is_depth_image(file)
        ):
            subject = unicodedata.normalize("NFC", relative.parts[0])
            yield {"path": relative.as_posix(), "subject": subject, "role": ""}


def _files_below(folder: Path, depth: int = 8) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if not entry.is_dir():
            yield entry
        elif depth and not folder.resolve().is_relative_to(entry.resolve()):  # no link loops
            yield from _files_below(entry, depth - 1)


def _natural_order(path: Path) -> list[str]:
    """Scan 2 comes before scan 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _roles(rows: list[dict[str, str]]) -> Iterator[str]:
    """Where a role is not given, a subject's first scan is the gallery."""
    enrolled = {row["subject"] for row in rows if row["role"] == "gallery"}
    for row in rows:
        yield row["role"] or ("probe" if row["subject"] in enrolled else "gallery")
        if not row["role"]:
            enrolled.add(row["subject"])


def _scan_file(folder: Path, row: dict[str, str], options: dict[str, Any]) -> ScanFile:
    def locate(cell: str) -> Path:
        return folder / cell.replace("\\", "/")

    named = {
        name: locate(row[name])
        for name in FILE_COLUMNS
        if row.get(name) and options.get(name) is not False
    }
    return ScanFile(locate(row["path"]), options | named)
