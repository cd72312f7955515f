"""The seven landmarks, and files that hold them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_numbers, as_points
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.scans.tables import as_key, as_number, read_table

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
NOT_PLACED = ("", "na", "n/a", "nan", "null", "-")


def as_landmarks(landmarks: Mapping[str, ArrayLike]) -> dict[str, Array]:
    """Those of the seven that are given. Other names, and places with NaN, are left out."""
    if not isinstance(landmarks, Mapping):
        raise InputError("landmarks must map names to x, y, z")
    given = {as_key(str(name)): place for name, place in landmarks.items()}
    if given and given.keys().isdisjoint(LANDMARKS):
        raise InputError(f"no landmark has one of the names {', '.join(LANDMARKS)}")
    places = {name: as_numbers(given[name], name) for name in LANDMARKS if name in given}
    return {
        name: as_points(place.reshape(1, -1), name)[0].copy()
        for name, place in places.items()
        if not np.isnan(place).any()
    }


def read_landmarks(path: PathLike) -> dict[str, Array]:
    """From a table with the columns name, x, y and z."""
    with reading(path, "landmark table"):
        places: dict[str, list[float]] = {}
        for line, row in read_table(path, ("name", "x", "y", "z")):
            if all(row[axis].lower() in NOT_PLACED for axis in "xyz"):
                continue
            place = [as_number(row[axis], line) for axis in "xyz"]
            if places.setdefault(as_key(row["name"]), place) != place:
                raise InputError(f"line {line} gives {row['name']} a second place")
        return as_landmarks(places)
