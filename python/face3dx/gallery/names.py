"""Which enrolled subject a name means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from face3dx.errors import InputError, RefusedError
from face3dx.scans.names import appearance, tidied

LONGEST = 1000


def as_name(subject: Any) -> str:
    name = str(subject) if isinstance(subject, str | int | np.integer) else ""
    if (
        not name.strip()
        or len(name) > LONGEST
        or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in name)
    ):
        raise InputError(
            f"a subject is valid text of 1 to {LONGEST} characters, not {subject!r:.60}"
        )
    return unicodedata.normalize("NFC", name)


class Names:
    """A gallery of format 1 may hold names that look the same. Each answers to its own spelling."""

    def __init__(self, enrolled: Iterable[str] = ()) -> None:
        self._caseless: dict[str, list[str]] = defaultdict(list)
        for name in enrolled:
            self.add(name)

    def add(self, name: str) -> None:
        if name not in (similar := self._caseless[appearance(name).casefold()]):
            similar.append(name)

    def similar(self, name: str) -> list[str]:
        """Those that look the same, but for their case."""
        return self._caseless.get(appearance(name).casefold(), [])

    def find(self, name: str) -> str | None:
        alike = [known for known in self.similar(name) if appearance(known) == appearance(name)]
        if name not in alike and len(alike) > 1:
            raise InputError(f"{name} could be any of {', '.join(map(ascii, alike))}. Name one.")
        return name if name in alike else next(iter(alike), None)

    def enrolled(self, name: str) -> str:
        if (found := self.find(name)) is None:
            hint = "".join(f", but {known} is" for known in self.similar(name)[:1])
            raise InputError(f"{name} is not enrolled{hint}")
        return found

    def for_enrolment(self, name: str) -> str:
        if (found := self.find(name)) is not None:
            return found
        if not appearance(name):
            raise RefusedError(f"the subject {name!a} has no visible character")
        if similar := self.similar(name):
            raise RefusedError(
                f"{name} differs only in case from {similar[0]}, who is enrolled."
                " Use that name, or a clearly different one."
            )
        return tidied(name)
