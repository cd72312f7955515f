"""Reading and writing files safely: named errors, and outputs that are whole or absent."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from face3dx.errors import Face3dxError, InputError

PathLike = str | os.PathLike[str]


def path_key(written: str) -> str:
    """Equal for a path as Windows and as other systems write it."""
    return PureWindowsPath(written).as_posix()


def checked_file(path: PathLike, most_bytes: int) -> Path:
    """The path of an ordinary file that is neither empty nor too large."""
    path = Path(path)
    with reading(path):
        size = path.stat().st_size
        if not path.is_file():
            raise InputError("is a folder, not a file" if path.is_dir() else "not a file")
        if not size:
            raise InputError("the file is empty")
        if size > most_bytes:
            raise InputError(f"larger than the limit of {most_bytes >> 20} MiB")
    return path


@contextmanager
def reading(path: PathLike, kind: str = "file") -> Iterator[None]:
    """Turn whatever a parser raises into one line that names the file."""
    try:
        yield
    except Face3dxError as error:
        raise error.about(path) from error.__cause__
    except MemoryError as error:
        raise InputError("there is not enough memory to read it").about(path) from error
    except EOFError as error:
        raise InputError("is cut short").about(path) from error
    except RecursionError as error:
        raise InputError("is nested too deeply").about(path) from error
    except Exception as error:  # parsers of damaged files raise anything at all
        cause = getattr(error, "strerror", None) or f"not a readable {kind} ({error})"
        raise InputError(" ".join(cause.split())[:300]).about(path) from error


def check_format(found: int, newest: int) -> None:
    if found > newest:
        raise InputError(
            f"has format {found}, but this face3dx reads up to {newest}. Upgrade face3dx."
        )


def check_suffix(path: PathLike, kind: str, *suffixes: str) -> None:
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(f"the name of {kind} must end in {suffixes[0]}").about(path)


def check_output(path: PathLike, kind: str, recognise: Callable[[bytes], bool]) -> None:
    """Refuse an output that cannot be written, or that would replace a file of another kind."""
    path = Path(path)
    with reading(path):
        if not path.parent.is_dir():
            raise InputError(f"the folder {path.parent} does not exist")
        if not os.access(path.resolve().parent, os.W_OK):
            raise InputError(f"the folder {path.parent} cannot be written to")
        if not path.exists():
            return
        if not path.is_file():
            raise InputError("not a file")
        with path.open("rb") as existing:
            start = existing.read(1024)
        if start and not recognise(start):
            raise InputError(f"exists and is not {kind}, so it was kept. Choose another name.")


def sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder has reached the disk."""
    if os.access(folder, os.R_OK):  # a drop box cannot be opened, and so not synced
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch file that only its owner can read, which becomes `path` once it is complete."""
    target = Path(path).resolve()
    try:
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=".face3dx-")
        try:
            yield Path(name)
            os.fsync(handle)
            Path(name).replace(target)
            sync_folder(target.parent)
        finally:
            os.close(handle)
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}").about(path) from error


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    with replacing(path) as scratch, scratch.open("wb") as file:
        yield file
