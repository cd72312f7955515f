"""Arrays that may not fit in memory."""

import os
import tempfile
import threading
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError

Key = TypeVar("Key")

MOST_IN_MEMORY = 2**28  # bytes; the 2008 experts need 2 MB a face


class Ticket(NamedTuple):
    place: int
    shape: tuple[int, ...]
    dtype: Any


class Spool:
    """Past a limit, they move to a private, nameless temporary file."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()

    def put(self, arrays: Mapping[Key, Array | None]) -> dict[Key, Ticket]:
        tickets = {}
        try:
            for key, array in arrays.items():
                if array is not None:
                    tickets[key] = Ticket(self._file.seek(0, os.SEEK_END), array.shape, array.dtype)
                    self._file.write(array.tobytes())
        except OSError as error:
            raise InputError(f"{error.strerror}. Set TMPDIR to a folder with room.") from error
        return tickets

    def get(self, ticket: Ticket) -> Array:
        array = np.empty(ticket.shape, ticket.dtype)
        with self._lock:
            self._file.seek(ticket.place)
            self._file.readinto(array.data)
        return array

    def get_all(self, tickets: Mapping[Key, Ticket]) -> dict[Key, Array]:
        return {key: self.get(ticket) for key, ticket in tickets.items()}
