"""Faces as the experts describe them, before anything is learned."""

import os
import tempfile
import threading
import weakref
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.experts import Expert, PairwiseExpert
from face3dx.recognition.batch import Failure, each_scan, read_and_locate
from face3dx.registration import AverageFace, Crop, Registration, align, learn_average_face
from face3dx.scans import ScanLike

AnyExpert = Expert | PairwiseExpert
Description = dict[Hashable, Array | None]  # of one face, by each expert's source

MOST_IN_MEMORY = 2**28  # bytes; the 2008 experts need 2 MB a face


def describe(
    scan: ScanLike | Crop, experts: Iterable[AnyExpert], average: AverageFace
) -> Description:
    face = align(scan if isinstance(scan, Crop) else read_and_locate(scan), average)
    distinct = {expert.source: expert for expert in experts}
    return {source: expert.describe(face) for source, expert in distinct.items()}


class Described:
    """Many scans' descriptions. Past a limit they move to a private, nameless temporary file."""

    def __init__(self, average: AverageFace, results: Iterable[Description | Failure]) -> None:
        self.average = average
        self.errors: list[str | None] = []
        self._file = tempfile.SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._entries: list[dict[Hashable, tuple[int, tuple[int, ...], Any]]] = []
        for result in results:
            self.errors.append(result.message if isinstance(result, Failure) else None)
            arrays = {} if isinstance(result, Failure) else result
            self._entries.append({key: self._put(a) for key, a in arrays.items() if a is not None})
        self.usable: Array = np.array([error is None for error in self.errors], bool)
        if not self.usable.any():
            raise InputError(f"none of the scans can be used. The first: {self.errors[0]}")

    @property
    def failures(self) -> list[str]:
        return [error for error in self.errors if error]

    def of(self, expert: AnyExpert, scans: Iterable[int]) -> Iterator[Array | None]:
        for scan in scans:
            entry = self._entries[scan].get(expert.source)
            yield entry and self._get(*entry)

    def size(self, expert: AnyExpert, scans: Iterable[int]) -> int:
        """How many numbers `of` would give; 0 if the expert can describe none of the scans."""
        entries = (self._entries[scan].get(expert.source) for scan in scans)
        return sum(int(np.prod(entry[1])) for entry in entries if entry)

    def _put(self, array: Array) -> tuple[int, tuple[int, ...], Any]:
        place = self._file.seek(0, os.SEEK_END)
        try:
            self._file.write(array.tobytes())
        except OSError as error:
            raise InputError(f"{error.strerror}. Set TMPDIR to a folder with room.") from error
        return place, array.shape, array.dtype

    def _get(self, place: int, shape: tuple[int, ...], dtype: Any) -> Array:
        array = np.empty(shape, dtype)
        with self._lock:
            self._file.seek(place)
            self._file.readinto(array.data)
        return array


def average_of(
    sources: Sequence[ScanLike], settings: Registration, n_jobs: int | None
) -> tuple[AverageFace, list[Crop | Failure]]:
    """Their average face, and each one's crop, so that none needs to be searched again."""
    crops = list(each_scan(read_and_locate, sources, "Finding faces", n_jobs))
    found = [crop for crop in crops if isinstance(crop, Crop)]
    return learn_average_face(found, settings, n_jobs), crops


def describe_scans(
    sources: Sequence[ScanLike],
    experts: Sequence[AnyExpert],
    average: AverageFace | Registration,
    n_jobs: int | None,
    average_from: Sequence[int] | None = None,
) -> Described:
    """Register and describe each scan once.

    Given settings instead of an average face, it learns one from the scans `average_from`, or all.
    """
    items: list[ScanLike | Crop | Failure] = list(sources)
    if isinstance(average, Registration):
        first = range(len(sources)) if average_from is None else average_from
        average, crops = average_of([sources[i] for i in first], average, n_jobs)
        for i, crop in zip(first, crops, strict=True):
            items[i] = crop
    results = each_scan(lambda item: describe(item, experts, average), items, "Registering", n_jobs)
    return Described(average, results)
