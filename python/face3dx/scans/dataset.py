"""Labelled scans: a manifest, a folder per subject, or a known database."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.scans.folders import folder_rows
from face3dx.scans.manifests import FILE_COLUMNS, FileFinder, manifest_rows
from face3dx.scans.names import appearance, tidied
from face3dx.scans.reading import LazyScans, ScanFile


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled scans, as `load_dataset` lists them. Index it like a NumPy array to take a part.

    Attributes
    ----------
    scans : sequence of Scan
        Each is read when it is used.
    subjects : array of str
        Whose each scan is.
    roles : array of str
        "train", "gallery" or "probe".
    paths : array of str
        As the manifest gives them, or relative to the folder.
    conditions : dict of arrays
        The manifest's other columns, or what a database's file names say.
    has_roles : bool
        False if each subject's first scan was simply taken as the gallery.
    """

    scans: LazyScans
    subjects: Array
    roles: Array
    paths: Array
    conditions: Mapping[str, Array]
    has_roles: bool = True

    def __len__(self) -> int:
        return len(self.scans)

    def __getitem__(self, index: slice | Array | list[int]) -> Dataset:
        conditions = {name: values[index] for name, values in self.conditions.items()}
        return Dataset(
            self.scans[index],
            self.subjects[index],
            self.roles[index],
            self.paths[index],
            conditions,
            self.has_roles,
        )

    def with_role(self, role: str) -> Dataset:
        """Take the scans that have one role.

        Parameters
        ----------
        role : "train", "gallery" or "probe"
            Without roles in a manifest, each subject's first scan is the gallery.

        Returns
        -------
        Dataset
        """
        return self[self.roles == role]

    def for_training(self) -> Dataset:
        """The scans with the role "train" or, if there are none, all of them."""
        return self.with_role("train") or self

    def for_enrolment(self) -> Dataset:
        """The scans with the role "gallery" if a manifest gives roles, and else all of them."""
        if self.has_roles and not self.with_role("gallery"):
            raise InputError("the dataset has no scan with the role gallery")
        return self.with_role("gallery") if self.has_roles else self


def load_dataset(path: PathLike, *, labelled: bool = True, **options: Any) -> Dataset:
    """List labelled scans. They are read when they are used, but missing files are an error.

    Parameters
    ----------
    path : path
        A manifest, a folder with a folder for each subject, or a tree of FRGC, Bosphorus or
        BU-3DFE.
    labelled : bool
        If False, a folder may hold scans of no subject. Every subject is then "".
    **options
        Those of `read_scan`. A manifest's own files take their place, except that `color=False` and
        `landmarks=False` hold.

    Returns
    -------
    Dataset
    """
    path = Path(path)
    for name in ("color", "landmarks"):
        if options.get(name):
            raise InputError(f"one {name} file cannot serve all scans. Use a manifest column.")
    with reading(path, "manifest"):
        rows = folder_rows(path, labelled) if path.is_dir() else list(manifest_rows(path))
        if not rows:
            hint = ". A dataset is a manifest, or a folder with a folder per subject."
            raise InputError("holds no scans" + hint * labelled)
        finder = FileFinder(path if path.is_dir() else path.parent)
        files = [_scan_file(finder, row, options) for row in rows]
        if not path.is_dir():
            finder.check()
    spellings: dict[str, str] = {}
    for row in rows:
        row["subject"] = spellings.setdefault(appearance(row["subject"]), tidied(row["subject"]))

    def column(name: str) -> Array:
        return np.array([row[name] for row in rows], dtype=object)

    others = [name for name in rows[0] if name not in ("path", "subject", "role", *FILE_COLUMNS)]
    return Dataset(
        scans=LazyScans(files),
        subjects=column("subject"),
        roles=np.array(list(_roles(rows)), dtype=object),
        paths=column("path"),
        conditions={name: column(name) for name in others},
        has_roles=not path.is_dir() and any(row["role"] for row in rows),
    )


def _roles(rows: list[dict[str, str]]) -> Iterator[str]:
    """Where a role is not given, a subject's first scan is the gallery."""
    enrolled = {row["subject"] for row in rows if row["role"] == "gallery"}
    for row in rows:
        yield row["role"] or ("probe" if row["subject"] in enrolled else "gallery")
        if not row["role"]:
            enrolled.add(row["subject"])


def _scan_file(finder: FileFinder, row: dict[str, str], options: dict[str, Any]) -> ScanFile:
    scan = finder.find(row["path"])
    named = {
        name: finder.find(row[name])
        for name in FILE_COLUMNS
        if row.get(name) and options.get(name) is not False
    }
    return ScanFile(scan, options | named)
