"""A depth camera's pinhole parameters, as Open3D and RealSense write them."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import as_length, as_numbers
from face3dx.errors import InputError
from face3dx.files import PathLike, reading
from face3dx.scans.camera import Intrinsics
from face3dx.scans.limits import MOST_NOTE_BYTES
from face3dx.scans.tables import as_key
from face3dx.scans.text import read_text

MATRICES = ("intrinsic_matrix", "camera_matrix", "k")
SCALES = ("depth_scale", "depth_units")
FIELDS = (*MATRICES, *SCALES, "fx", "fy", "cx", "cy", "ppx", "ppy", "width", "height")

IntrinsicsLike = Intrinsics | Mapping[str, Any] | PathLike | ArrayLike


def as_intrinsics(source: IntrinsicsLike) -> Intrinsics:
    """From a JSON file, its contents, a camera library's object, a 3×3 matrix or four numbers."""
    if isinstance(source, Intrinsics):
        return source
    if isinstance(source, str | os.PathLike):
        with reading(source, "JSON file"):
            text = read_text(source, MOST_NOTE_BYTES).rstrip("\x1a")
            return as_intrinsics(_without_text(json.loads(text, object_pairs_hook=_unambiguous)))
    if isinstance(source, Mapping):
        return _from_fields(source)
    attributes = {name: getattr(source, name) for name in FIELDS if hasattr(source, name)}
    return _from_fields(attributes) if attributes else _from_numbers(source)


def _without_text(content: Any) -> Any:
    """Text would be taken for the path of another file."""
    return {} if isinstance(content, str) else content


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if as_key(name) in FIELDS and str(fields.get(as_key(name), value)) != str(value):
            raise InputError(f"{name} is given two values")
        fields[as_key(name)] = value
    return fields


def _from_fields(fields: Mapping[str, Any]) -> Intrinsics:
    named = {as_key(str(name)): value for name, value in fields.items()}
    for wrapper in ("intrinsic", "intrinsics"):
        if isinstance(named.get(wrapper), Mapping):
            named |= named[wrapper]

    def number(name: str) -> float:
        if name not in named:
            raise InputError(
                "intrinsics need the numbers intrinsic_matrix, or fx, fy and cx, cy (or ppx, ppy)"
            )
        return _as_float(named[name], name)

    matrices = [name for name in MATRICES if name in named]
    centre = ("cx", "cy") if "cx" in named else ("ppx", "ppy")
    if matrices and "fx" not in named:
        cells = np.array(named[matrices[0]], object).ravel()
        camera = _from_numbers([_as_float(cell, matrices[0]) for cell in cells])
    else:
        camera = _from_numbers([number(name) for name in ("fx", "fy", *centre)])
    if "width" in named and "height" in named:
        width, height = (int(as_length(min(number(n), 1e9), n)) for n in ("width", "height"))
        camera = replace(camera, size=(width, height))
    scales = [as_length(number(name), name) for name in SCALES if named.get(name) is not None]
    return replace(camera, depth_scale=_millimetres_per_count(scales[0])) if scales else camera


def _as_float(value: Any, name: str) -> float:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        raise InputError(f"{name} holds {value!r:.40}, which is not a number") from None


def _millimetres_per_count(scale: float) -> float:
    """RealSense gives metres per count, such as 0.001, and Open3D counts per metre."""
    return 1000 * scale if scale < 0.02 else 1000 / scale if scale > 50 else scale


def _from_numbers(values: Any) -> Intrinsics:
    numbers = as_numbers(values, "intrinsics").ravel().tolist()
    if len(numbers) == 4:
        return Intrinsics(*numbers)
    if len(numbers) != 9 or numbers[8] != 1:
        raise InputError("intrinsics must be a 3×3 camera matrix, or (fx, fy, cx, cy)")
    # Open3D lists the matrix by columns; its zeros show which way this one is.
    cx, cy = (numbers[6], numbers[7]) if numbers[2] == numbers[5] == 0 else (numbers[2], numbers[5])
    return Intrinsics(numbers[0], numbers[4], cx, cy)
