"""A depth camera's pinhole parameters, as Open3D and RealSense write them."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import as_numbers
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.scans.tables import read_text


@dataclass(frozen=True)
class Intrinsics:
    """Focal lengths and the principal point, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float
    size: tuple[int, int] | None = None  # the width and height that they are for

    def __post_init__(self) -> None:
        if not (np.isfinite([self.fx, self.fy, self.cx, self.cy]).all() and self.fx > 0 < self.fy):
            raise InputError("the intrinsics must be finite, with positive focal lengths")


IntrinsicsLike = Intrinsics | Mapping[str, Any] | PathLike | ArrayLike


def as_intrinsics(source: IntrinsicsLike) -> Intrinsics:
    """From a JSON file, its contents, a 3×3 matrix, or (fx, fy, cx, cy)."""
    if isinstance(source, Intrinsics):
        return source
    if isinstance(source, str | os.PathLike):
        with reading(source, "JSON file"):
            return _from_fields(json.loads(read_text(source)))
    return _from_fields(source) if isinstance(source, Mapping) else _from_numbers(source, None)


def _from_fields(fields: Any) -> Intrinsics:
    try:
        named = {name.strip().lower(): value for name, value in fields.items()}
        size = None
        if "width" in named and "height" in named:
            size = int(float(named["width"])), int(float(named["height"]))
        if "intrinsic_matrix" in named:
            numbers = np.array(named["intrinsic_matrix"], float)
        else:
            centre = ("cx", "cy") if "cx" in named else ("ppx", "ppy")
            numbers = np.array([named[name] for name in ("fx", "fy", *centre)], float)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(
            "intrinsics need the numbers intrinsic_matrix, or fx, fy and cx, cy (or ppx, ppy)"
        ) from error
    return _from_numbers(numbers, size)


def _from_numbers(values: Any, size: tuple[int, int] | None) -> Intrinsics:
    numbers = as_numbers(values, "intrinsics").ravel().tolist()
    if len(numbers) == 4:
        return Intrinsics(numbers[0], numbers[1], numbers[2], numbers[3], size)
    if len(numbers) != 9 or numbers[8] != 1:
        raise InputError("intrinsics must be a 3×3 camera matrix, or (fx, fy, cx, cy)")
    # Open3D lists the matrix by columns; its zeros show which way this one is.
    cx, cy = (numbers[6], numbers[7]) if numbers[2] == numbers[5] == 0 else (numbers[2], numbers[5])
    return Intrinsics(numbers[0], numbers[4], cx, cy, size)
