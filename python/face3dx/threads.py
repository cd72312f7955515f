"""Work spread over threads so that the result has the same bits for any `n_jobs`."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from numbers import Integral
from typing import Any

from face3dx.errors import InputError


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: -1 is every core, -2 all but one, and None is 1."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}")
    return int(min(n_jobs, 4 * _cores()) if n_jobs > 0 else max(1, _cores() + 1 + n_jobs))


class _BlasLimit:
    """BLAS has one setting for the process, so overlapping users share one limit."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limits: dict[bool, Any] = {}


@cache
def _blas(with_scipy: bool) -> Any:
    """SciPy has a BLAS of its own, which can be found only once it is loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


_shared = _BlasLimit()
os.register_at_fork(after_in_child=_shared.reset)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS adds in another order on more threads, which changes the last bits."""
    with _shared.lock:
        if (with_scipy := "scipy.linalg" in sys.modules) not in _shared.limits:
            _shared.limits[with_scipy] = _blas(with_scipy).limit(limits=1)
        _shared.users += 1
    try:
        yield
    finally:
        with _shared.lock:
            _shared.users -= 1
            while _shared.limits and not _shared.users:
                _shared.limits.popitem()[1].restore_original_limits()


def batches[Item](items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> Iterator[Result]:
    """`map`, in order, with only a few results held at a time."""
    threads = thread_count(n_jobs)
    with one_blas_thread():
        if threads == 1:
            yield from map(work, items)
            return
        pool = ThreadPoolExecutor(threads)
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 4 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:  # without waiting for work that nobody wants, so that Ctrl-C is quick
            pool.shutdown(wait=False, cancel_futures=True)


def read_ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """Each is made on another thread, while the one before is in use. None of them is None."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = reader.submit(next, items, None)
            yield item
