"""Lines of decimal numbers, read several times faster than NumPy reads them."""

from typing import NamedTuple

from face3dx import _core
from face3dx.arrays import Array


class NumberRows(NamedTuple):
    numbers: Array  # float64, line after line
    lengths: Array  # of the lines that hold any
    starts: Array  # of those lines in the text
    end: int  # the size of the text, or where the first word that was not read starts


def number_rows(
    text: bytes | memoryview,
    most_numbers: int,
    delimiter: str = " ",
    keyword: str = "",
    cells_per_word: int = 0,
) -> NumberRows:
    """The numbers up to the first word that is none.

    White space, quotes and the `delimiter` part them, an empty cell before a number is NaN, and #
    starts a comment. With a lower-case `keyword`, only the lines that start with it are read.
    With `cells_per_word`, each word, such as OBJ's 1//3, is cut or padded to that many cells.
    """
    return NumberRows(*_core.number_rows(text, delimiter, keyword, most_numbers, cells_per_word))
