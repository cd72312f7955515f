"""All distances between two sets of rows."""

import numpy as np
from numpy.typing import ArrayLike

from face3dx import _core
from face3dx.arrays import Array, as_choice, as_numbers
from face3dx.errors import InputError
from face3dx.geometry.products import cosine_matrix, l2_matrix
from face3dx.threads import thread_count

METRICS = ("l1", "l2", "cosine", "sum_l2", "sum_cosine")


def distance_matrix(
    a: ArrayLike, b: ArrayLike, metric: str = "l2", n_jobs: int | None = -1
) -> Array:
    """Measure every row against every other, in single precision.

    Parameters
    ----------
    a, b : arrays
        Their rows have one shape.
    metric : str
        "l1", "l2" and "cosine" (1 − cos) compare rows, flattened if they have more axes. For
        (faces, points, 3) arrays, "sum_l2" adds up the distances between corresponding points, and
        "sum_cosine" adds up 1 − |cos| between corresponding directions, whatever their signs. A
        zero vector is at right angles to everything.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    (len(a), len(b)) array
    """
    metric = as_choice(metric, "metric", METRICS)
    a, b = as_numbers(a, "a", None), as_numbers(b, "b", None)
    if a.ndim < 2 or a.shape[1:] != b.shape[1:] or 0 in a.shape[1:]:
        raise InputError(f"a and b must be rows of one shape, not {a.shape} and {b.shape}")
    if metric.startswith("sum_") and (a.ndim < 3 or a.shape[-1] != 3):
        raise InputError(f"{metric} needs the shape (faces, points, 3), not {a.shape}")
    if not len(a) or not len(b):
        return np.empty((len(a), len(b)))

    with np.errstate(all="ignore"):
        # Moved to a nearby origin first, wider numbers keep their differences in single precision.
        shift = not (metric.endswith("cosine") or a.dtype == b.dtype == np.float32)
        origin = b[0].astype(np.float64) if shift else None
        a, b = _single_rows(a, origin), _single_rows(b, origin)
        if metric in ("l2", "cosine"):
            distances = (l2_matrix if metric == "l2" else cosine_matrix)(a, b, n_jobs)
        else:
            distances = _core.distance_matrix(a, b, metric, thread_count(n_jobs))
    # Bad input always spoils its results, which are far fewer to check.
    if not np.isfinite(distances).all():
        raise InputError("a or b holds NaN, infinity, or values too large for single precision")
    return distances


def byte_products(rows: Array, query: Array) -> Array:
    """The dot product of an int8 query with each int8 row, as float32."""
    return _core.byte_products(rows, query)


def _single_rows(rows: Array, origin: Array | None) -> Array:
    if origin is not None:
        rows = np.subtract(rows, origin, out=np.empty(rows.shape, np.float32))
    return rows.astype(np.float32, copy=False).reshape(len(rows), -1)
