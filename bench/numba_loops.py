"""The distance matrices as a user of Numba would write them: plain loops, with fast-math.

Points come as (faces, 3, points), the layout that the compiler can vectorise. The outer loop is
over `b` and within a block of `a`, which so stays in the cache.
"""

import numpy as np
from numba import njit

BLOCK = 16  # rows

compiled = njit(fastmath=True, error_model="numpy")


def _of_all_pairs(distance):
    @compiled
    def matrix(a, b):
        distances = np.empty((len(a), len(b)), np.float32)
        for first in range(0, len(a), BLOCK):
            for j in range(len(b)):
                for i in range(first, min(first + BLOCK, len(a))):
                    distances[i, j] = distance(a[i], b[j])
        return distances

    return matrix


@_of_all_pairs
@compiled
def l1(p, q):
    total = np.float32(0)
    for i in range(len(p)):
        total += abs(p[i] - q[i])
    return total


@_of_all_pairs
@compiled
def sum_l2(p, q):
    total = np.float32(0)
    for i in range(p.shape[1]):
        x, y, z = p[0, i] - q[0, i], p[1, i] - q[1, i], p[2, i] - q[2, i]
        total += np.sqrt(x * x + y * y + z * z)
    return total


@_of_all_pairs
@compiled
def _sum_cosine_of_units(p, q):
    total = np.float32(0)
    for i in range(p.shape[1]):
        total += abs(p[0, i] * q[0, i] + p[1, i] * q[1, i] + p[2, i] * q[2, i])
    return p.shape[1] - total


def sum_cosine(a, b):
    units = (rows / np.sqrt(np.einsum("fkp,fkp->fp", rows, rows))[:, None] for rows in (a, b))
    return _sum_cosine_of_units(*units)
