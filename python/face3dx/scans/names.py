"""Subjects' names. Those that look the same are one name."""

import re
import unicodedata

# Unicode's default ignorable code points, which have no glyph.
INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
# What phones and word processors put in place of the keyboard's apostrophe and hyphen.
TYPESET = str.maketrans("\u2018\u2019\u02bc\u2010\u2011\u2013", "'''---")


def tidied(name: str) -> str:
    """As it is stored: with composed accents, and one plain space between words."""
    return " ".join(
        unicodedata.normalize("NFC", name).replace("\N{BRAILLE PATTERN BLANK}", " ").split()
    )


def appearance(name: str) -> str:
    """Equal for names that look the same."""
    return tidied(unicodedata.normalize("NFKC", INVISIBLE.sub("", name))).translate(TYPESET)
