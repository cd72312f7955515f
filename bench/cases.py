"""Each kernel beside its peers: the same input, one core, and an error against a reference.

Each contender gets its input in the type that it is fastest with, outside the timing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import edt
import faiss
import igl
import napf
import numpy as np
import small_gicp
from pykdtree.kdtree import KDTree as PyKDTree
from scipy import ndimage
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

import face3dx as fx
import numba_loops
import workloads

OURS = "face3dx"


@dataclass
class Case:
    contenders: dict[str, Callable]
    error: Callable  # of a contender's result
    measure: str  # what the error is


def neighbours(k=1, shuffled=False):
    face = workloads.face()
    return search(
        workloads.scan(), np.random.default_rng(0).permutation(face) if shuffled else face, k
    )


def search(scan, face, k):
    ours, scipy, gicp = fx.KDTree(scan), cKDTree(scan), small_gicp.KdTree(scan)
    single, face32 = PyKDTree(scan.astype(np.float32)), face.astype(np.float32)
    double = PyKDTree(scan)
    flann, flann32 = napf.KDT(scan), napf.KDT(scan.astype(np.float32))
    exact = scipy.query(face, k)[0]

    def error(indices):
        found = scan[np.array(indices, int).reshape(len(face), k)]
        return np.abs(np.linalg.norm(found - face[:, None], axis=2).ravel() - exact.ravel()).max()

    return Case(
        {
            OURS: lambda: ours.query(face, k, n_jobs=1)[1],
            "pykdtree": lambda: single.query(face32, k)[1],
            "pykdtree, float64": lambda: double.query(face, k)[1],
            "small_gicp": lambda: (
                gicp.batch_knn_search(face, k)
                if k > 1
                else gicp.batch_nearest_neighbor_search(face)
            )[0],
            "nanoflann": lambda: flann32.knn_search(face32, k, 1)[1],
            "nanoflann, float64": lambda: flann.knn_search(face, k, 1)[1],
            "SciPy": lambda: scipy.query(face, k)[1],
        },
        error,
        "worst distance, mm",
    )


def building():
    scan = workloads.scan()
    return Case(
        {
            OURS: partial(fx.KDTree, scan),
            "pykdtree": partial(PyKDTree, scan.astype(np.float32)),
            "small_gicp": partial(small_gicp.KdTree, scan),
            "nanoflann": partial(napf.KDT, scan.astype(np.float32)),
            "SciPy": partial(cKDTree, scan, balanced_tree=False, compact_nodes=False),
        },
        lambda tree: 0,
        "",
    )


def alignment(method):
    scan, face = workloads.scan(), workloads.misplaced(workloads.face())
    tree = cKDTree(scan)

    def with_small_gicp():
        target = small_gicp.PointCloud(scan)
        target_tree = small_gicp.KdTree(target)
        if method == "plane":
            small_gicp.estimate_normals(target, target_tree)
        return small_gicp.align(
            target,
            small_gicp.PointCloud(face),
            target_tree,
            registration_type="ICP" if method == "point" else "PLANE_ICP",
            max_correspondence_distance=1e3,
            max_iterations=30,
            rotation_epsilon=0,
            translation_epsilon=0,
        ).T_target_source

    def with_open3d():
        from open3d import geometry, pipelines, utility

        steps = pipelines.registration
        source, target = (geometry.PointCloud(utility.Vector3dVector(p)) for p in (face, scan))
        estimation = steps.TransformationEstimationPointToPoint()
        if method == "plane":
            target.estimate_normals(geometry.KDTreeSearchParamKNN(20))
            estimation = steps.TransformationEstimationPointToPlane()
        criteria = steps.ICPConvergenceCriteria(0, 0, 30)
        return steps.registration_icp(
            source, target, 1e3, np.eye(4), estimation, criteria
        ).transformation

    def error(pose):
        return np.sqrt(np.mean(tree.query(face @ pose[:3, :3].T + pose[:3, 3])[0] ** 2))

    return Case(
        {
            OURS: lambda: fx.icp(face, scan, method=method, tolerance=0, n_jobs=1).transform,
            "small_gicp": with_small_gicp,
            "Open3D": with_open3d,
        },
        error,
        "final RMSE, mm",
    )


def curvatures(rings=5):
    points, triangles = workloads.ball()
    reach = rings * igl.avg_edge_length(points, triangles)

    def ours():
        result = fx.curvature(points, triangles, radius=reach, n_jobs=1)
        return result.k1, result.k2

    def with_libigl(by_rings):
        return igl.principal_curvature(points, triangles, rings, by_rings)[2:4]

    return Case(
        {
            OURS: ours,
            "libigl": partial(with_libigl, True),
            "libigl, ball": partial(with_libigl, False),
        },
        lambda k: np.abs(np.abs(k) * 80 - 1).mean(),
        "mean relative",
    )


def transform(metric, cells):
    occupied = workloads.shell(cells)
    empty = ~occupied
    if metric == "manhattan":
        scipy = partial(ndimage.distance_transform_cdt, empty, "taxicab")
        peers = {"SciPy": scipy}
    else:
        scipy = partial(ndimage.distance_transform_edt, empty)
        peers = {"edt": partial(edt.edt, empty, parallel=1), "SciPy": scipy}
    exact = scipy()
    return Case(
        {OURS: partial(fx.distance_transform, occupied, metric, n_jobs=1)} | peers,
        lambda distances: np.abs(distances - exact).max(),
        "worst, cells",
    )


def _sums_in_numpy(a, b, metric, chunk=256):
    """The fastest form found: planar, in place, and in pieces that stay in the cache."""
    if metric == "sum_cosine":
        a, b = (rows / np.sqrt(np.einsum("fpk,fpk->fp", rows, rows))[..., None] for rows in (a, b))
    total = np.zeros((len(a), len(b)), np.float32)
    for first in range(0, a.shape[1], chunk):
        left, right = (rows[:, first : first + chunk].transpose(1, 0, 2) for rows in (a, b))
        if metric == "sum_l2":  # as a product: |p|² − 2 p·q + |q|², about the gallery's mean
            centre = right.mean(axis=1, keepdims=True)
            left, right = left - centre, right - centre
            squares = [np.einsum("pfk,pfk->pf", side, side)[..., None] for side in (left, right)]
            left = np.concatenate([-2 * left, squares[0], np.ones_like(squares[0])], axis=2)
            right = np.concatenate([right, np.ones_like(squares[1]), squares[1]], axis=2)
        right, terms = np.ascontiguousarray(right.transpose(0, 2, 1)), np.empty_like(total)
        for p, q in zip(np.ascontiguousarray(left), right, strict=True):
            np.abs(np.matmul(p, q, out=terms), out=terms)
            total += np.sqrt(terms, out=terms) if metric == "sum_l2" else terms
    return total if metric == "sum_l2" else a.shape[1] - total


def matrix(metric, numba=False, probes=250, gallery=410):
    shape = (workloads.FACE_POINTS, 3) if metric.startswith("sum") else (workloads.FACE_POINTS,)
    a, b = workloads.templates(probes, shape, 1), workloads.templates(gallery, shape, 2)
    some_a, some_b = a[:4].astype(float)[:, None], b[:20].astype(float)
    if metric == "sum_l2":
        exact = np.linalg.norm(some_a - some_b, axis=-1).sum(-1)
    elif metric == "sum_cosine":
        lengths = np.linalg.norm(some_a, axis=-1) * np.linalg.norm(some_b, axis=-1)
        exact = (1 - np.abs((some_a * some_b).sum(-1)) / lengths).sum(-1)
    else:
        exact = cdist(a[:4], b[:20], {"l1": "cityblock", "l2": "euclidean"}.get(metric, metric))

    if numba:
        planar = (np.ascontiguousarray(np.moveaxis(rows, -1, 1)) for rows in (a, b))
        peers = {"Numba": partial(getattr(numba_loops, metric), *planar)}
    elif metric == "l1":
        peers = {"faiss": partial(faiss.pairwise_distances, a, b, faiss.METRIC_L1)}
    elif metric.startswith("sum"):
        peers = {"NumPy": partial(_sums_in_numpy, a, b, metric)}
    else:
        peers = {"bare product": lambda: (a @ b.T, None)[1]}
    return Case(
        {OURS: partial(fx.distance_matrix, a, b, metric, n_jobs=1)} | peers,
        lambda d: np.nan if d is None else np.abs(d[:4, :20] / exact - 1).max(),
        "worst relative",
    )


# The name, the case, and the least speed that we aim for, as a multiple of the fastest peer's.
CASES = {
    "Nearest neighbour, in scan order": (neighbours, 7),
    "Nearest neighbour, shuffled": (partial(neighbours, shuffled=True), 2),
    "20 nearest neighbours": (partial(neighbours, k=20), 4),
    "Building the tree": (building, 1),
    "ICP, point to point": (partial(alignment, "point"), 5),
    "ICP, point to plane": (partial(alignment, "plane"), 5),
    "Curvatures and directions": (curvatures, 10),
    "Manhattan transform, 64³": (partial(transform, "manhattan", 64), 10),
    "Manhattan transform, 128³": (partial(transform, "manhattan", 128), 10),
    "Euclidean transform, 64³": (partial(transform, "euclidean", 64), 3),
    "Euclidean transform, 128³": (partial(transform, "euclidean", 128), 3),
    "l1 matrix": (partial(matrix, "l1"), 5),
    "sum_l2 matrix": (partial(matrix, "sum_l2"), 10),
    "sum_cosine matrix": (partial(matrix, "sum_cosine"), 10),
    "l1 matrix, against Numba": (partial(matrix, "l1", numba=True), 1),
    "sum_l2 matrix, against Numba": (partial(matrix, "sum_l2", numba=True), 1),
    "sum_cosine matrix, against Numba": (partial(matrix, "sum_cosine", numba=True), 1),
    "cosine matrix": (partial(matrix, "cosine"), 0.8),
    "l2 matrix": (partial(matrix, "l2"), 0.7),
}
