"""The cosine and L2 distance matrices, which are matrix products and so belong to BLAS."""

from collections.abc import Callable
from functools import partial
from itertools import product
from math import ceil

import numpy as np

from face3dx import _core
from face3dx.arrays import Array
from face3dx.threads import in_threads, thread_count

TILE = 256  # the most rows of each side; the bits must not depend on the threads
L2_TILE = 512  # larger, as each tile centres its rows again
FEW = 16  # rows, with which centring costs more than the product saves
CHUNK = 2048  # columns that are centred at a time, to stay in the cache
# A squared distance this far below the squared norms has lost too many digits to cancellation.
CANCELLED = 1e-2


def cosine_matrix(a: Array, b: Array, n_jobs: int | None) -> Array:
    def tile(a: Array, b: Array) -> Array:
        cosines = (a @ b.T) * _inverse_lengths(a)[:, None] * _inverse_lengths(b)
        return np.clip(1 - cosines, 0, 2)

    return _by_tiles(tile, TILE, a, b, n_jobs)


def l2_matrix(a: Array, b: Array, n_jobs: int | None) -> Array:
    if min(len(a), len(b)) <= FEW:
        return np.sqrt(_core.distance_matrix(a, b, "squared_l2", thread_count(n_jobs)))
    alone = max(len(a), len(b)) <= L2_TILE  # a single tile shares out its columns instead
    return _by_tiles(partial(_l2_tile, n_jobs=n_jobs if alone else 1), L2_TILE, a, b, n_jobs)


def _l2_tile(a: Array, b: Array, n_jobs: int | None) -> Array:
    # Faces are nearly equal: about the origin, their differences would cancel to zero.
    centre = b[:: len(b) // 16 + 1].mean(axis=0)

    @np.errstate(all="ignore")
    def terms(columns: slice) -> tuple[Array, Array, Array]:
        left, right = a[:, columns] - centre[columns], b[:, columns] - centre[columns]
        return left @ right.T, np.vecdot(left, left), np.vecdot(right, right)

    products, a_norms, b_norms = np.zeros((len(a), len(b))), np.zeros(len(a)), np.zeros(len(b))
    chunks = _equal_parts(a.shape[1], CHUNK)
    for both, lefts, rights in in_threads(terms, chunks, n_jobs if len(chunks) > 1 else 1):
        products += both
        a_norms += lefts
        b_norms += rights
    norms = a_norms[:, None] + b_norms
    squared = norms - 2 * products
    cancelled = squared < CANCELLED * norms
    if cancelled.sum() > FEW * len(a):
        return np.sqrt(_core.distance_matrix(a, b, "squared_l2", thread_count(n_jobs)))
    for row in np.flatnonzero(cancelled.any(axis=1)):
        close = cancelled[row]
        squared[row, close] = _core.distance_matrix(a[row : row + 1], b[close], "squared_l2", 1)[0]
    return np.sqrt(squared)


def _inverse_lengths(rows: Array) -> Array:
    lengths = np.sqrt(np.vecdot(rows, rows).astype(np.float64))
    return np.where(lengths == 0, 0, np.where(np.isfinite(lengths), 1 / lengths, np.nan))


def _by_tiles(
    tile: Callable[[Array, Array], Array], size: int, a: Array, b: Array, n_jobs: int | None
) -> Array:
    distances = np.empty((len(a), len(b)))

    def fill(area: tuple[slice, slice]) -> None:
        with np.errstate(all="ignore"):
            distances[area] = tile(a[area[0]], b[area[1]])

    areas = list(product(_equal_parts(len(a), size), _equal_parts(len(b), size)))
    list(in_threads(fill, areas, n_jobs if len(areas) > 1 else 1))
    return distances


def _equal_parts(count: int, most: int) -> list[slice]:
    size = ceil(count / ceil(count / most))
    return [slice(first, first + size) for first in range(0, count, size)]
