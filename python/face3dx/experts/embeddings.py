"""Files of vectors by scan, and such vectors as an expert."""

import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_numbers
from face3dx.errors import InputError
from face3dx.experts.expert import Expert
from face3dx.files import (
    PathLike,
    check_output,
    check_suffix,
    checked_file,
    path_key,
    reading,
    writing,
)
from face3dx.registration import Face
from face3dx.scans import Dataset

MOST_BYTES = 2**32
SIGNATURE = b"f3\x07\x00face3dx"  # a ZIP extra field, so that only our own files are replaced


def embedding_expert(
    name: str, vectors: PathLike | Mapping[str, ArrayLike], datasets: Iterable[Dataset]
) -> Expert:
    """Compares by cosine the vectors of an .npz file or a mapping, keyed by scan path.

    A key is the path as its dataset gives it, or any path to the same file. Scans that have no
    vector are left to the other experts.
    """
    with reading(name if isinstance(vectors, Mapping) else vectors, ".npz file"):
        given = vectors if isinstance(vectors, Mapping) else _read(vectors)
        by_key = {
            path_key(key): as_numbers(row, key, np.float32).ravel() for key, row in given.items()
        }
        if len({row.size for row in by_key.values()}) > 1:
            raise InputError("the vectors differ in length")
        if broken := [key for key, row in by_key.items() if not np.isfinite(row).all()]:
            raise InputError(f"the vector of {broken[0]} holds NaN or infinity")
        by_scan = _by_scan(by_key, datasets)

    def vector(face: Face) -> Array | None:
        return by_scan.get(face.name or "")

    return Expert(name, vector, metric="cosine")


def _by_scan(by_key: dict[str, Array], datasets: Iterable[Dataset]) -> dict[str, Array]:
    by_file = {Path(key).resolve(): row for key, row in by_key.items()}
    by_scan: dict[str, Array] = {}
    owners: dict[str, Path] = {}
    written_paths = []
    for data in datasets:
        written_paths += [*data.paths[:1]]
        for written, file in zip(data.paths, data.scans.files, strict=True):
            key, place = path_key(written), file.path.resolve()
            if place in by_file:
                by_scan[str(file.path)] = by_file[place]
            elif key in by_key:
                if owners.setdefault(key, place) != place:
                    raise InputError(f"{key} is a path in two datasets. Use full paths as keys.")
                by_scan[str(file.path)] = by_key[key]
    if not by_scan:
        keys, paths = next(iter(by_key), ""), next(iter(written_paths), "")
        raise InputError(
            f"no key is the path of one of the scans: keys are like {keys!r}, and paths {paths!r}"
        )
    return by_scan


def _read(path: PathLike) -> dict[str, Array]:
    with zipfile.ZipFile(checked_file(path, MOST_BYTES)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"unpacks to more than {MOST_BYTES >> 30} GiB")
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


def check_vectors_output(path: PathLike) -> None:
    check_suffix(path, "a file of vectors", ".npz")
    check_output(path, "vectors from face3dx", lambda start: SIGNATURE in start)


def save_vectors(vectors: Mapping[str, Array], path: PathLike) -> None:
    check_vectors_output(path)
    with writing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for key, row in vectors.items():
            member = zipfile.ZipInfo(f"{key}.npy")
            member.extra = SIGNATURE
            with archive.open(member, "w") as content:
                np.save(content, row)
