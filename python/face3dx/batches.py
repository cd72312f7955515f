"""Work on many scans, in which one bad scan does not stop the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from face3dx import scheduler
from face3dx.arrays import Array
from face3dx.errors import Face3dxError, InputError, MissingExpertError, log
from face3dx.progress import track
from face3dx.scans import ScanFile, as_scan
from face3dx.threads import in_threads


@dataclass(frozen=True)
class Failure:
    """A scan of a batch that could not be used. It is false.

    Attributes
    ----------
    message : str
        One line that names the scan and the cause.
    """

    message: str

    def __bool__(self) -> Literal[False]:
        return False


def each_scan[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item | Failure],
    description: str,
    n_jobs: int | None,
    order: Sequence[int] | None = None,
) -> Iterator[Result | Failure]:
    """`work` on each item, in threads or on a cluster, and in another `order` if one is given.

    An error is logged once, and stays in the item's place.
    """
    numbers = range(len(items)) if order is None else order
    numbered = [(number, items[number]) for number in numbers]
    results: Iterable[Any]
    if scheduler.is_active():  # files are read here, so that the workers need none of them
        read = in_threads(partial(_attempt, _read), numbered, n_jobs)
        results = scheduler.on_cluster(partial(_attempt, work), zip(numbers, read, strict=True))
    else:
        results = in_threads(partial(_attempt, work), numbered, n_jobs)
    for result, (_, item) in zip(track(results, len(items), description), numbered, strict=True):
        if isinstance(result, Failure) and result is not item:
            log.warning("%s", result.message)
        yield result


def _attempt[Item, Result](
    work: Callable[[Item], Result], numbered: tuple[int, Item | Failure]
) -> Result | Failure:
    number, item = numbered
    try:
        return item if isinstance(item, Failure) else work(item)
    except MissingExpertError:  # which is no fault of this scan
        raise
    except Face3dxError as error:
        return Failure(str(error.about(getattr(item, "name", None) or f"scan {number}")))


def _read(item: Any) -> Any:
    return as_scan(item) if isinstance(item, ScanFile | str | os.PathLike) else item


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
