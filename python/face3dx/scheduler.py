"""Spreading the work on scans over a Dask cluster, when that is joblib's backend."""

import logging
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from face3dx.errors import InputError, log
from face3dx.threads import batches, one_blas_thread

ROUND_PER_WORKER = 32  # items that are sent before their results are collected


def is_active() -> bool:
    if "distributed" not in sys.modules:  # without it there is no cluster, nor need to load joblib
        return False
    from joblib.parallel import get_active_backend

    return type(get_active_backend()[0]).__name__ == "DaskDistributedBackend"


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Use the Dask scheduler at this address; with None, stay local."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('a scheduler needs Dask: pip install "face3dx[dask]"') from error
    from joblib import parallel_config

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError("no Dask scheduler answers there").about(address) from error
    with client, parallel_config(backend="dask", wait_for_workers_timeout=60):
        yield


def on_cluster[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """`map`, in order. What a worker logs is logged here."""
    from joblib import Parallel, delayed, effective_n_jobs

    with Parallel(n_jobs=-1) as parallel:
        for some in batches(items, ROUND_PER_WORKER * max(1, effective_n_jobs(-1))):
            for result, messages in parallel(delayed(_logged)(work, item) for item in some):
                for message in messages:
                    log.warning("%s", message)
                yield result


def _logged[Result](work: Callable[[Any], Result], item: Any) -> tuple[Result, list[str]]:
    messages, thread = [], threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            messages.append(record.getMessage())
        return record.thread != thread

    log.addFilter(keep)
    try:
        with one_blas_thread():
            return work(item), messages
    finally:
        log.removeFilter(keep)
