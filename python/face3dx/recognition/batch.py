"""Work on many scans, in which one bad scan does not stop the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import Face3dxError, InputError, log
from face3dx.progress import track
from face3dx.recognition import cluster
from face3dx.registration import Crop, locate
from face3dx.scans import ScanLike, as_scan
from face3dx.threads import in_threads

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    message: str  # one line that names the scan and the cause

    def __bool__(self) -> bool:
        return False


def each_scan(
    work: Callable[[Item], Result],
    items: Sequence[Item | Failure],
    description: str,
    n_jobs: int | None,
) -> Iterator[Result | Failure]:
    """`work` on each item, in threads or on a cluster.

    An error is logged once, and stays in the item's place.
    """
    results: Iterable[Any]
    if cluster.is_active():  # files are read here, so that the workers need none of them
        read = in_threads(partial(_attempt, _read), enumerate(items), n_jobs)
        results = cluster.on_cluster(partial(_attempt, work), enumerate(read))
    else:
        results = in_threads(partial(_attempt, work), enumerate(items), n_jobs)
    results = track(results, len(items), description)
    for result, item in zip(results, items, strict=True):
        if isinstance(result, Failure) and result is not item:
            log.warning("%s", result.message)
        yield result


def _attempt(
    work: Callable[[Item], Result], numbered: tuple[int, Item | Failure]
) -> Result | Failure:
    number, item = numbered
    try:
        return item if isinstance(item, Failure) else work(item)
    except Face3dxError as error:
        return Failure(str(error.about(getattr(item, "name", None) or f"scan {number}")))


def _read(item: Any) -> Any:
    return item if isinstance(item, Crop) else as_scan(item)


def read_and_locate(source: ScanLike) -> Crop:
    return locate(as_scan(source))


def as_subjects(subjects: Iterable[Any], scans: int) -> Array:
    listed = (
        [] if isinstance(subjects, str) or not isinstance(subjects, Iterable) else list(subjects)
    )
    if len(listed) != scans or not scans:
        raise InputError(f"each scan needs a subject: there are {scans} and {len(listed)}")
    if all(isinstance(subject, str) for subject in listed):
        return np.array([str(subject) for subject in listed], dtype=object)
    if all(isinstance(subject, int | np.integer) for subject in listed):
        return np.array(listed)
    raise InputError("subjects must be all text or all whole numbers")
