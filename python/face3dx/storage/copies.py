"""Backing a gallery up, and restoring it."""

import os
import sqlite3
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from face3dx.errors import InputError, log
from face3dx.files import check_output, reading, replacing
from face3dx.rates import percent
from face3dx.storage.database import DamagedError, UnrecognisedError, is_unmade, transaction
from face3dx.storage.journal import discard_foreign_journal, set_serial
from face3dx.storage.store import Store


def back_up(path: Path, copy: Path) -> None:
    if not is_unmade(copy):
        raise InputError("exists, so it was kept. Choose another name.").about(copy)
    if copy.resolve() == Path(f"{path.resolve()}-journal"):
        raise InputError("is the name of the gallery's journal. Choose another.").about(copy)
    check_output(copy, "a backup", lambda _: False)
    with replacing(copy) as scratch, transaction(path) as source:
        Store(source, path).check()  # or the copy would be found useless only when it is needed
        _copy(source, scratch)


def restore(path: Path, copy: Path) -> int:
    """Gives the number of people."""
    with reading(path):
        if path.exists() and copy.exists() and path.samefile(copy):
            raise InputError("cannot be restored from itself. Name a backup.")
    with ExitStack() as until_replaced, replacing(path) as scratch:
        try:
            with transaction(copy) as source:
                (store := Store(source, copy)).check()
                _copy(source, scratch)
                people, rate = set(store.subjects()), store.rate()
        except DamagedError as error:
            raise InputError("this backup is damaged, so nothing was restored").about(
                copy
            ) from error
        try:
            if not is_unmade(path):  # a write that is under way ends first
                old = until_replaced.enter_context(transaction(path, write=True, commit=False))
                with suppress(sqlite3.Error, InputError):
                    _say_what_goes(Store(old, path), people, rate)
        except UnrecognisedError:
            _set_aside(path)
        except DamagedError:
            pass
        if not is_unmade(path):
            _keep_access(path, scratch)
    with reading(path):
        discard_foreign_journal(path.resolve())
    return len(people)


def _say_what_goes(old: Store, people: set[str], rate: float) -> None:
    if gone := [name for name in old.subjects() if name not in people]:
        log.warning("not in the backup, so no longer enrolled: %s", ", ".join(gone))
    if old.rate() != rate:
        log.warning(
            "the false-match rate was %s, and is now the backup's %s",
            percent(old.rate()),
            percent(rate),
        )


def _keep_access(old: Path, new: Path) -> None:
    """A service must still open the gallery that an administrator has restored."""
    status = old.stat()
    with suppress(OSError):  # the group's rights must not pass to another group
        os.chown(new, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
        if not status.st_mode & 0o007:  # a file that anyone may read was left so by mistake
            new.chmod(status.st_mode & 0o770)


def _copy(source: sqlite3.Connection, scratch: Path) -> None:
    with closing(sqlite3.connect(scratch, isolation_level=None)) as target:
        source.backup(target, pages=4096, progress=lambda *_: None)  # a step lets Ctrl-C in
        set_serial(target)


def _set_aside(path: Path) -> None:
    """Nothing shows that it was a gallery, and it may be another file that was named by a slip."""
    file = path.resolve()
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f"{file.name}.", delete=False) as kept:
        file.replace(kept.name)
    log.warning("%s could not be read as a gallery, and is kept as %s", path, kept.name)
