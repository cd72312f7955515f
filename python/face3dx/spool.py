"""Arrays that may not fit in memory."""

import os
import tempfile
import threading
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError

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

    def put(self, arrays: Mapping[str, Array]) -> dict[str, Ticket]:
        """An array that goes by several names is written once."""
        tickets = {}
        try:
            for key, array in {id(array): array for array in arrays.values()}.items():
                tickets[key] = Ticket(self._file.seek(0, os.SEEK_END), array.shape, array.dtype)
                self._file.write(array.tobytes())
        except OSError as error:
            raise InputError(f"{error.strerror}. Set TMPDIR to a folder with room.") from error
        return {name: tickets[id(array)] for name, array in arrays.items()}

    def get(self, ticket: Ticket) -> Array:
        array = np.empty(ticket.shape, ticket.dtype)
        with self._lock:
            self._file.seek(ticket.place)
            self._file.readinto(array.data)
        return array
