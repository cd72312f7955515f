"""Exact nearest neighbours."""

from typing import Any

from numpy.typing import ArrayLike

from face3dx import _core
from face3dx.arrays import Array, as_count, as_numbers
from face3dx.errors import InputError
from face3dx.geometry.points import as_points
from face3dx.threads import thread_count

MOST_NEIGHBOURS = 2**30  # in one answer: 16 GiB of distances and indices


class KDTree:
    """An exact search tree.

    Parameters
    ----------
    points : (n, 3) array
        It keeps a copy in `.points`.
    n_jobs : int, optional
        Threads that build it; by default one.
    """

    def __init__(self, points: ArrayLike, n_jobs: int | None = None) -> None:
        self.points = as_points(points, "points").copy()
        self.points.flags.writeable = False
        threads = {} if n_jobs is None else {"threads": thread_count(n_jobs)}
        self.core = _core.KdTree(self.points, **threads)

    def __len__(self) -> int:
        return len(self.points)

    def __reduce__(self) -> tuple[Any, ...]:
        return KDTree, (self.points,)

    def query(self, queries: ArrayLike, k: int = 1, n_jobs: int | None = -1) -> tuple[Array, Array]:
        """Find the points that are nearest to each query.

        Parameters
        ----------
        queries : (..., 3) array
            The places to search around.
        k : int
            How many neighbours each gets.
        n_jobs : int
            Threads; -1 is every core.

        Returns
        -------
        distances, indices : (..., k) arrays, or (...) for k = 1
            The nearest first, and among equals the lowest index. Neighbours that the tree does not
            have are at infinity, with the index `len(tree)`.
        """
        queries, k = as_numbers(queries, "queries"), as_count(k, "k")
        if queries.shape[-1:] != (3,):
            raise InputError(f"queries must have the shape (..., 3), not {queries.shape}")
        rows = as_points(queries.reshape(-1, 3), "queries", allow_empty=True)
        if len(rows) * k > MOST_NEIGHBOURS:
            raise InputError(f"{len(rows)} × {k} neighbours are too many: query in parts")
        distances, indices = self.core.query(rows, k, thread_count(n_jobs))
        shape = queries.shape[:-1] + ((k,) if k > 1 else ())
        return distances.reshape(shape)[()], indices.reshape(shape)[()]
