"""Look for cliffs: time each kernel on other sizes, layouts and awkward points.

usage: python bench/scaling.py
"""

from functools import partial

import numpy as np

import face3dx as fx
import workloads
from face3dx.geometry import METRICS
from ratios import best_times

SECONDS = 0.2


def strided(array):
    return np.repeat(array, 2, axis=0)[::2]


def point_variants():
    """The name, the size relative to the usual one, the source and the target."""
    face, scan = workloads.face(), workloads.scan()
    yield "usual", 1, face, scan
    yield "a tenth", 0.1, workloads.face(0.1), workloads.scan(0.1)
    yield "ten times", 10, workloads.face(10), workloads.scan(10)
    yield "float32", 1, face.astype(np.float32), scan.astype(np.float32)
    yield "strided", 1, strided(face), np.asfortranarray(scan)
    yield "repeated", 1, face[::100].repeat(100, axis=0), scan[::1000].repeat(1000, axis=0)
    yield "each point thrice", 1, face, scan[::3].repeat(3, axis=0)
    yield "collinear", 1, face[:, :1] * (1, 2, 3), scan[:, :1] * (1, 2, 3)
    yield "10⁹ from the origin", 1, face + 1e9, scan + 1e9
    yield "1 m apart", 1, face + np.array([0, 0, 1000]), scan
    yield "a stray point", 1, np.vstack([face, [1e9] * 3]), np.vstack([scan, [-1e9] * 3])


def row_variants(metric):
    shape = (workloads.FACE_POINTS // 4,) + (3,) * metric.startswith("sum")
    a, b = workloads.templates(250, shape, 1), workloads.templates(4100, shape, 2)
    yield "usual", 1, a, b[:410]
    yield "a tenth", 0.1, a[:25], b[:410]
    yield "ten times", 10, a, b
    yield "float64", 1, a.astype(float), b[:410].astype(float)
    yield "strided", 1, strided(a), strided(b[:410])
    yield "repeated", 1, a[:1].repeat(250, axis=0), a[:2].repeat(205, axis=0)
    yield "1 × 4,100", 0.04, a[:1], b
    yield "4,100 × 1", 0.04, b, a[:1]


def grid_variants():
    usual, corner = workloads.shell(128), np.zeros((128,) * 3, bool)
    corner[0, 0, 0] = True
    yield "usual", 1, usual
    for name, cells in (("a tenth", 59), ("ten times", 276)):
        yield name, (cells / 128) ** 3, workloads.shell(cells)
    yield "float64", 1, usual.astype(float)
    yield "strided", 1, usual.T
    yield "one cell", 1, corner
    yield "2-D", 1, usual.reshape(1024, -1)
    yield "thin", 1, usual.reshape(-1, 2)


def kernels():
    """The name, a function that makes the call from a variant's arrays, and the variants."""

    def query(k):
        return lambda source, target: partial(fx.KDTree(target).query, source, k)

    def icp(method):
        return lambda source, target: partial(fx.icp, source, target, None, method, tolerance=0)

    yield "building", lambda _, target: partial(fx.KDTree, target), point_variants()
    yield "nearest", query(1), point_variants()
    yield "20 nearest", query(20), point_variants()
    yield "ICP, point", icp("point"), point_variants()
    yield "ICP, plane", icp("plane"), point_variants()
    yield "curvature", lambda _, target: partial(fx.curvature, target), point_variants()
    for metric in ("manhattan", "euclidean"):
        yield metric, partial(partial, fx.distance_transform, metric=metric), grid_variants()
    for metric in METRICS:
        yield metric, partial(partial, fx.distance_matrix, metric=metric), row_variants(metric)


def main():
    print("Time for each item, relative to the usual case.")
    for name, make, variants in kernels():
        costs = {
            variant: best_times({name: partial(make(*arrays), n_jobs=1)}, SECONDS)[name] / size
            for variant, size, *arrays in variants
        }
        usual = costs.pop("usual")
        print(f"{name}:", ", ".join(f"{v} {cost / usual:.1f}" for v, cost in costs.items()))


if __name__ == "__main__":
    main()
