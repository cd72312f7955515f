"""The seven landmarks, and the names that people and programs give them."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_numbers
from face3dx.errors import InputError
from face3dx.geometry import as_points
from face3dx.scans.tables import as_key

# Left and right are the subject's.
LANDMARKS = (
    "right_eye_outer",
    "right_eye_inner",
    "left_eye_inner",
    "left_eye_outer",
    "nose_tip",
    "mouth_right",
    "mouth_left",
)
# With the terms of anthropometry, and their abbreviations.
SYNONYMS = {
    word: meaning.split()
    for meaning, words in {
        "": "corner of the",
        "left": "l",
        "right": "r",
        "eye outer": "exocanthion ex",
        "eye inner": "endocanthion en",
        "nose tip": "pronasale prn nosetip",
        "mouth": "cheilion ch",
    }.items()
    for word in words.split()
}
BY_WORDS = {" ".join(sorted(name.split("_"))): name for name in LANDMARKS}


class ForeignLandmarks(InputError):
    """None of the names is one of ours."""


def landmark_named(label: str) -> str | None:
    """Which of the seven a label means, whatever the order of its words."""
    return BY_WORDS.get(_words(label))


def _words(label: str) -> str:
    words = as_key(re.sub(r"(?<=[a-z])(?=[A-Z])|\W", " ", label[:200])).split("_")
    return " ".join(sorted({part for word in words if word for part in SYNONYMS.get(word, [word])}))


def as_landmarks(landmarks: Mapping[str, ArrayLike]) -> dict[str, Array]:
    if not isinstance(landmarks, Mapping):
        raise InputError("landmarks must map names to x, y, z")
    return from_labels((str(label), place) for label, place in landmarks.items())


def from_labels(labelled: Iterable[tuple[str, ArrayLike]]) -> dict[str, Array]:
    """Those of the seven that were placed. Other labels, and places of three NaN, are left out."""
    places: dict[str, Array] = {}
    foreign, named = [], set()
    for label, given in labelled:
        if (name := landmark_named(label)) is None:
            foreign.append(label)
            continue
        named.add(name)
        place = as_numbers(given, label).ravel()
        if len(place) == 3 and np.isnan(place).all():
            continue
        place = as_points(place[None], f"the landmark {label}")[0].copy()
        if (places.setdefault(name, place) != place).any():
            raise InputError(f"{label} is given a second place")
    _check_spelling(foreign, [name for name in LANDMARKS if name not in named])
    if foreign and not named:
        raise ForeignLandmarks(f"no landmark has one of the names {', '.join(LANDMARKS)}")
    # Some programs leave the points that were skipped at the origin.
    at_origin = [name for name, place in places.items() if not place.any()]
    skipped = at_origin if len(at_origin) > 1 else []
    return {name: places[name] for name in LANDMARKS if name in places and name not in skipped}


def _check_spelling(foreign: Collection[str], absent: Collection[str]) -> None:
    """A label that is a slip of the finger away from an absent name is no other landmark."""
    for label, name in product(foreign, absent):
        if _is_slip(as_key(label), name) or _is_slip(_words(label), _words(name)):
            raise InputError(f"no landmark is named {label!r}. Is it {name}?")


def _is_slip(typed: str, meant: str) -> bool:
    """One letter is wrong, out of place, added or missing."""
    if abs(len(typed) - len(meant)) > 1:
        return False
    shared = sum(block.size for block in SequenceMatcher(a=typed, b=meant).get_matching_blocks())
    return len(typed) + len(meant) - 2 * shared <= 2
