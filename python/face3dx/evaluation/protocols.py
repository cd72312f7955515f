"""Which scans are the gallery and which the probes, in each fold of a protocol."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from face3dx.arrays import Array, as_choice, as_numbers
from face3dx.errors import InputError
from face3dx.files import PathLike, checked_file, path_key, reading
from face3dx.scans import Dataset
from face3dx.scans.tables import read_table

NEUTRAL = ("neutral", "n", "ne", "none", "blank stare", "blankstare")


class UnsupportedProtocol(InputError):
    """The data cannot support the protocol. The message says why."""


@dataclass(frozen=True, eq=False)
class Split:
    """Indices of scans. With `pairs`, a (probes, gallery) mask, scans are compared one to one."""

    name: str
    gallery: Array
    probes: Array
    pairs: Array | None = None

    @property
    def overlaps(self) -> bool:
        """Whether a gallery scan is also a probe, so that the gallery must teach nothing."""
        return bool(np.isin(self.probes, self.gallery).any())


def splits_of(protocol: str, data: Dataset) -> list[Split]:
    """The folds of a protocol, over the scans that do not have the role "train"."""
    name = str(protocol).replace("′", "'").replace("E1p", "E1'")
    try:
        splits = PROTOCOLS[as_choice(name, "protocol", PROTOCOLS)](data)
        if set(data.subjects[splits[0].probes]).isdisjoint(data.subjects[splits[0].gallery]):
            raise UnsupportedProtocol("it needs a gallery scan and a probe of someone")
    except UnsupportedProtocol as error:
        raise UnsupportedProtocol(f"the protocol {name} cannot be run: {error}") from None
    return splits


def only_used(data: Dataset, splits: list[Split]) -> tuple[Dataset, list[Split]]:
    """The scans that take part, and the same splits over those."""
    used = np.unique(np.concatenate([np.r_[split.gallery, split.probes] for split in splits]))
    return data[used], [
        replace(s, gallery=np.searchsorted(used, s.gallery), probes=np.searchsorted(used, s.probes))
        for s in splits
    ]


def scan_numbers(data: Dataset) -> tuple[Array, Array]:
    """Each scan's place among its subject's, from 0, and how many they are; −1 and 0 in training.

    Scans count in the dataset's order, those with the role "gallery" first.
    """
    numbers, seen = np.full(len(data), -1), dict.fromkeys(data.subjects, 0)
    for role in ("gallery", "probe"):
        for scan in np.flatnonzero(data.roles == role):
            numbers[scan] = seen[data.subjects[scan]]
            seen[data.subjects[scan]] += 1
    return numbers, np.array([seen[subject] for subject in data.subjects]) * (numbers >= 0)


def _split(name: str, taking_part: Array, gallery: Array) -> Split:
    return Split(
        name, np.flatnonzero(taking_part & gallery), np.flatnonzero(taking_part & ~gallery)
    )


def _roles(data: Dataset) -> list[Split]:
    return [_split("roles", data.roles != "train", data.roles == "gallery")]


def _leave_one_out(size: int, names: dict[int, str], data: Dataset) -> list[Split]:
    """Of each person's first size + 1 scans, all but one are the gallery."""
    numbers, counts = scan_numbers(data)
    if len(set(data.subjects[counts > size])) < 2:
        raise UnsupportedProtocol(f"it needs two people with at least {size + 1} scans each")
    return [
        _split(name, counts > size, (numbers <= size) & (numbers != left_out))
        for left_out, name in names.items()
    ]


def _experiment(size: int, data: Dataset) -> list[Split]:
    return _leave_one_out(size, {size - i: f"E{size} fold {i + 1}" for i in range(size + 1)}, data)


def _sessions(numbers: range, data: Dataset) -> list[Split]:
    return _leave_one_out(4, {5 - number: f"S{number}" for number in numbers}, data)


def _earliest_scan(data: Dataset) -> list[Split]:
    return _leave_one_out(1, {1: "E1'"}, data)


def _all_against_all(data: Dataset) -> list[Split]:
    scans = np.flatnonzero(data.roles != "train")
    if not (scan_numbers(data)[1] > 1).any():
        raise UnsupportedProtocol("it needs two scans of someone")
    return [Split("all-vs-all", scans, scans, ~np.eye(len(scans), dtype=bool))]


def _neutral_against_others(data: Dataset) -> list[Split]:
    if "expression" not in data.conditions:
        raise UnsupportedProtocol("it needs a condition named expression")
    expressions = np.array([value.lower() for value in data.conditions["expression"]], object)
    neutral, numbers = np.isin(expressions, NEUTRAL), scan_numbers(data)[0]
    earliest: dict[str, int] = {}
    for scan in sorted(np.flatnonzero(neutral & (numbers >= 0)), key=numbers.__getitem__):
        earliest.setdefault(data.subjects[scan], int(scan))
    probes = (
        ~neutral & (expressions != "") & (numbers >= 0) & np.isin(data.subjects, list(earliest))
    )
    gallery = np.array(sorted(earliest.values()), int)
    return [Split("neutral-vs-non-neutral", gallery, np.flatnonzero(probes))]


PROTOCOLS: dict[str, Callable[[Dataset], list[Split]]] = {
    "roles": _roles,
    **{f"E{size}": partial(_experiment, size) for size in range(1, 5)},
    "E1'": _earliest_scan,
    **{f"S{number}": partial(_sessions, range(number, number + 1)) for number in range(1, 6)},
    "sessions": partial(_sessions, range(1, 6)),
    "all-vs-all": _all_against_all,
    "neutral-vs-non-neutral": _neutral_against_others,
}


def masked_split(pairs: PathLike | Array, data: Dataset) -> Split:
    """From a square mask over the dataset's scans (rows are probes), or a table of path pairs."""
    with reading("pairs" if isinstance(pairs, np.ndarray) else pairs, "mask of pairs"):
        if not isinstance(pairs, np.ndarray):
            is_array = Path(pairs).suffix.lower() == ".npy"
            pairs = (
                np.load(checked_file(pairs, 2**32), "r") if is_array else _read_pairs(pairs, data)
            )
        if pairs.shape != (len(data),) * 2:
            raise InputError(f"the mask must be {len(data)} × {len(data)}, one row for each scan")
        mask = (as_numbers(pairs, "the mask", None) != 0) & ~np.eye(len(data), dtype=bool)
        probes, gallery = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if not (mask & (data.subjects[:, None] == data.subjects)).any():
            raise InputError("the mask has no pair of two scans of one person")
    return Split("pairs", gallery, probes, mask[np.ix_(probes, gallery)])


def _read_pairs(path: PathLike, data: Dataset) -> Array:
    scans = {path_key(written): scan for scan, written in enumerate(data.paths)}
    scan_at = cache(lambda written: scans[path_key(written)])  # each path is in many pairs
    mask = np.zeros((len(data),) * 2, bool)
    for line, row in read_table(path, ("probe", "gallery")):
        try:
            mask[scan_at(row["probe"]), scan_at(row["gallery"])] = True
        except KeyError as error:
            raise InputError(f"line {line}: {error} is not a path of the dataset") from None
    return mask
