"""Faces as the experts describe them, before anything is learned."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.experts import Expert, PairwiseExpert
from face3dx.recognition.batch import Failure, each_scan, read_and_locate
from face3dx.recognition.spool import Spool, Ticket
from face3dx.registration import AverageFace, Crop, Face, Registration, align, learn_average_face
from face3dx.scans import ScanLike

AnyExpert = Expert | PairwiseExpert
Description = dict[Hashable, Array | None]  # of one face, by each expert's source


def describe(
    scan: ScanLike | Crop, experts: Sequence[AnyExpert], average: AverageFace
) -> list[Array | None]:
    """In the order of the experts, whose sources cannot come back from another process."""
    face = align(scan if isinstance(scan, Crop) else read_and_locate(scan), average)
    description = describe_face(face, experts)
    return [description[expert.source] for expert in experts]


def describe_face(face: Face, experts: Iterable[AnyExpert]) -> Description:
    distinct = {expert.source: expert for expert in experts}
    return {source: expert.describe(face) for source, expert in distinct.items()}


def describe_each(
    items: Sequence[ScanLike | Crop | Failure],
    experts: Sequence[AnyExpert],
    average: AverageFace,
    title: str,
    n_jobs: int | None,
) -> Iterator[Description | Failure]:
    sources = [expert.source for expert in experts]
    for result in each_scan(
        partial(describe, experts=experts, average=average), items, title, n_jobs
    ):
        yield result if isinstance(result, Failure) else dict(zip(sources, result, strict=True))


class Described:
    """Many scans' descriptions."""

    def __init__(self, average: AverageFace, results: Iterable[Description | Failure]) -> None:
        self.average = average
        self.errors: list[str | None] = []
        self._spool = Spool()
        self._entries: list[dict[Hashable, Ticket]] = []
        for result in results:
            self.errors.append(result.message if isinstance(result, Failure) else None)
            self._entries.append({} if isinstance(result, Failure) else self._spool.put(result))
        self.usable: Array = np.array([error is None for error in self.errors], bool)
        if not self.usable.any():
            raise InputError(f"none of the scans can be used. The first: {self.errors[0]}")

    @property
    def failures(self) -> list[str]:
        return [error for error in self.errors if error]

    def of(self, expert: AnyExpert, scans: Iterable[int]) -> Iterator[Array | None]:
        for scan in scans:
            entry = self._entries[scan].get(expert.source)
            yield self._spool.get(entry) if entry else None

    def size(self, expert: AnyExpert, scans: Iterable[int]) -> int:
        """How many numbers `of` would give; 0 if the expert can describe none of the scans."""
        entries = (self._entries[scan].get(expert.source) for scan in scans)
        return sum(int(np.prod(entry.shape)) for entry in entries if entry)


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
    return Described(average, describe_each(items, experts, average, "Registering", n_jobs))
