"""What holds for every kernel: input handling, threads, fork and Ctrl-C."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import face3dx as fx
from face3dx.geometry import METRICS

POINTS = np.random.default_rng(0).integers(0, 200, (30_000, 3)) // (1, 1, 40)


def matrix(metric):
    return lambda p, n=1: fx.distance_matrix(
        p.reshape(600, -1, 3), p.reshape(600, -1, 3), metric, n
    )


KERNELS = {
    "nearest": lambda p, n=1: fx.KDTree(p).query(p[::-1] + 1, 1, n)[1],
    "neighbours": lambda p, n=1: fx.KDTree(p).query(p, 4, n)[1],
    "icp": lambda p, n=1: fx.icp(p + 1, p, max_iterations=3, n_jobs=n).transform,
    "icp to planes": lambda p, n=1: fx.icp(p + 1, p, None, "plane", 3, n_jobs=n).transform,
    "curvature": lambda p, n=1: fx.curvature(p, n_jobs=n).k1,
    "transform": lambda p, n=1: fx.distance_transform(np.tile(p, 3) > 197, "euclidean", n),
    "manhattan": lambda p, n=1: fx.distance_transform(np.tile(p, 9)[1:] > 197, n_jobs=n),
} | {metric: matrix(metric) for metric in METRICS}
each_kernel = pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)


@each_kernel
def test_threads_change_no_bit(kernel):
    points = POINTS + np.random.default_rng(1).random(POINTS.shape)
    assert_array_equal(kernel(points, 1), kernel(points, 3))


@each_kernel
def test_layout_and_type_do_not_matter(kernel):
    points = POINTS[:1800]
    unaligned = np.frombuffer(b"x" + points.astype(float).tobytes(), offset=1).reshape(-1, 3)
    strided = np.repeat(points, 2, axis=0).astype(float)[::2]
    for same in (
        np.asfortranarray(points),
        points.astype(">f8"),
        points.astype("u2"),
        unaligned,
        strided,
    ):
        assert_array_equal(kernel(same), kernel(points.astype(float)))


BAD_POINTS = [
    None,
    "points",
    [],
    [[1, 2, 3], [4, 5]],
    np.ones((0, 3)),
    np.ones((4, 2)),
    np.ones((2, 2, 2, 2)),
    np.ones((4, 3), complex),
    [[0, 0, np.nan]],
    [[0, -np.inf, 0]],
    [[1e200, 0, 0]],
]


@pytest.mark.parametrize("bad", BAD_POINTS, ids=range(len(BAD_POINTS)))
def test_bad_points_raise(bad):
    for call in (fx.KDTree, fx.curvature, lambda p: fx.icp(p, POINTS), lambda p: fx.icp(POINTS, p)):
        with pytest.raises(fx.InputError):
            call(bad)


@pytest.mark.parametrize(
    "call",
    [
        lambda p: fx.KDTree(p).query(p, k=0),
        lambda p: fx.KDTree(p).query(p, k=1.5),
        lambda p: fx.KDTree(p).query(p, k=2**30),
        lambda p: fx.KDTree(p).query(p[:, :2]),
        lambda p: fx.KDTree(p).query([np.nan, 0, 0]),
        lambda p: fx.KDTree(p).query(p, n_jobs=0),
        lambda p: fx.icp(p, p, method="planes"),
        lambda p: fx.icp(p, p, initial=2 * np.eye(4)),
        lambda p: fx.icp(p, p, initial=np.eye(3)),
        lambda p: fx.icp(p, p, max_distance=-1),
        lambda p: fx.icp(p, p, tolerance=np.nan),
        lambda p: fx.icp(p, p, method="plane", target_normals=p[:2]),
        lambda p: fx.curvature(p, [[0, 1, 9]]),
        lambda p: fx.curvature(p, [[0, 1, -1]]),
        lambda p: fx.curvature(p, [[0, 1, 1.5]]),
        lambda p: fx.curvature(p, radius=0),
        lambda p: fx.distance_transform(True),
        lambda p: fx.distance_transform([np.nan, 1]),
        lambda p: fx.distance_transform(p, "chessboard"),
        lambda p: fx.distance_matrix(p, p[:, :2]),
        lambda p: fx.distance_matrix(p[0], p[0]),
        lambda p: fx.distance_matrix(p, p, "sum_l2"),
    ],
)
def test_bad_arguments_raise(call):
    with pytest.raises(fx.InputError):
        call(POINTS[:9])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_kernels_finish_after_fork():
    def run_all():
        for kernel in KERNELS.values():
            kernel(POINTS[:3000], 2)

    run_all()
    child = multiprocessing.get_context("fork").Process(target=run_all, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "endless",
    [
        lambda: fx.icp(POINTS + 0.3, POINTS, max_iterations=10**9, tolerance=0),
        lambda: fx.curvature(np.random.default_rng(0).random((10**6, 3)), radius=9),
    ],
)
def test_other_threads_run_and_ctrl_c_stops_a_long_call(endless):
    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can fire only if the call has released the GIL.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless()


def test_an_environment_variable_lowers_the_instruction_set():
    code = "from face3dx.geometry import instruction_set as name; print(name())"
    environment = os.environ | {"FACE3DX_ISA": "baseline"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"baseline\n"
