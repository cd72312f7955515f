"""Progress of long loops. The library is silent unless a caller installs a display."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Display = Callable[[Iterable[Any], int, str], Iterable[Any]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def track[Item](items: Iterable[Item], total: int, description: str) -> Iterable[Item]:
    display = _display.get()
    return items if display is None or not total else display(items, total, description)


@contextmanager
def showing_progress(display: Display) -> Iterator[None]:
    """`display(items, total, description)` wraps each long loop, and yields its items."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
