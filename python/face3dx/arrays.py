"""The array type of all annotations, and the checks that array arguments go through."""

import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from face3dx.errors import InputError

Array = NDArray[Any]


def as_numbers(values: ArrayLike, name: str, dtype: DTypeLike | None = np.float64) -> Array:
    """A contiguous, aligned array of real numbers; the same array if it is one already."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if array.flags.c_contiguous and array.flags.aligned and (dtype is None or array.dtype == dtype):
        return array
    with np.errstate(over="ignore"):
        return np.require(array, dtype, ["C", "A"])


def as_triangles(values: ArrayLike, vertices: int) -> Array:
    triangles = as_numbers(values, "triangles", None)
    if not triangles.size:
        return np.empty((0, 3), np.int64)
    if triangles.ndim != 2 or triangles.shape[1] != 3 or triangles.dtype.kind not in "iu":
        raise InputError("triangles must be integers of the shape (m, 3)")
    if triangles.min() < 0 or triangles.max() >= vertices:
        raise InputError(f"triangles must refer to the points 0 to {vertices - 1}")
    return triangles.astype(np.int64, copy=False)


def as_count(value: Any, name: str, least: int = 1) -> int:
    try:
        if least <= operator.index(value) < 2**31:
            return operator.index(value)
    except TypeError:
        pass
    raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def as_length(value: Any, name: str, allow_zero: bool = False) -> float:
    if isinstance(value, int | float | np.integer | np.floating) and (
        value > 0 or (allow_zero and value == 0)
    ):
        return float(value)
    raise InputError(f"{name} must be a positive number, not {value!r}")


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def unit_vectors(vectors: Array) -> Array:
    """Along the last axis. A zero vector stays zero."""
    lengths = lengths_of(vectors)[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)


def lengths_of(vectors: Array) -> Array:
    return np.sqrt(dots(vectors, vectors))


def dots(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def median_of(ordered: Array) -> Array:
    """Of values sorted along the last axis, leaving out the NaN at their end."""
    known = (~np.isnan(ordered)).sum(axis=-1, keepdims=True)
    middle = np.concatenate([np.maximum(known - 1, 0) // 2, known // 2], axis=-1)
    return np.take_along_axis(ordered, middle, -1).mean(axis=-1)
