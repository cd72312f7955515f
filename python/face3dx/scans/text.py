"""Text, and the numbers in it, with errors that name the line."""

import gzip
import re
from pathlib import Path
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import PathLike, checked_file
from face3dx.geometry import number_rows
from face3dx.scans.limits import MOST_NUMBERS, MOST_UNZIPPED_BYTES, check_limit


def decode(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # Unrestricted, detection garbles "José". Bytes that are valid UTF-8 are so by no accident.
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    text = max(readings, key=lambda reading: reading.multi_byte_usage, default=None)
    if text is None:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252")
    return str(text).lstrip("\ufeff")


def read_text(path: PathLike, most_bytes: int) -> str:
    return decode(checked_file(path, most_bytes).read_bytes())


def plain_bytes(content: bytes) -> bytes:
    """UTF-8 with LF line ends, and with the signs that word processors replace put back."""
    text = decode(content)
    if not (text.isascii() and len(text) == len(content)):  # which spares a large file's copy
        content = text.replace("−", "-").replace("\xa0", " ").replace("\u202f", " ").encode()
    del text
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.rstrip(b"\x1a")


def read_unzipped(path: Path) -> bytes:
    """A file's bytes, through gzip if they start as its output does."""
    with path.open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            return file.read()
        content = gzip.GzipFile(fileobj=file).read(MOST_UNZIPPED_BYTES + 1)
    if len(content) > MOST_UNZIPPED_BYTES:
        raise InputError(f"unpacks to over the limit of {MOST_UNZIPPED_BYTES >> 20} MiB")
    return content


def line_at(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


class Numbers:
    """All the numbers of `text[start:end]`, which must hold nothing else. See `number_rows`."""

    def __init__(self, text: bytes, start: int = 0, end: int | None = None, **syntax: Any) -> None:
        part, self._text = memoryview(text)[start:end], text
        self.values, self.lengths, self.starts, read = number_rows(part, MOST_NUMBERS, **syntax)
        self.starts += start
        if read < len(part):
            check_limit(len(self.values) + 2, MOST_NUMBERS, "or more numbers")
            rest = bytes(part[read : read + 30]).decode(errors="replace")
            word = re.split(rf"[\s{syntax.get('delimiter', '')}]", rest)[0]
            fault = "is cut short" if rest in ("-", "+") else "is not a number"
            raise InputError(f"line {line_at(text, start + read)}: {word!r} {fault}")

    def line_of(self, row: int) -> int:
        return line_at(self._text, self.starts[row])

    def table(self, least: int = 3, stop: int | None = None) -> Array:
        """The rows before `stop`, which must be equally long."""
        lengths = self.lengths[:stop]
        width = max(least, int(np.median(lengths[:9])) if len(lengths) else 0)
        if len(odd := np.flatnonzero(lengths != width)):
            row = int(odd[0])
            raise InputError(
                f"line {self.line_of(row)} has {self.lengths[row]} numbers instead of {width}"
            )
        return self.values[: len(lengths) * width].reshape(-1, width)
