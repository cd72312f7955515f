import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import face3dx as fx
from face3dx.geometry import METRICS, byte_products

pytestmark = pytest.mark.usefixtures("each_instruction_set")


def brute_force(a, b, metric):
    a, b = a.astype(float), b.astype(float)
    if metric == "sum_l2":
        return np.linalg.norm(a[:, None] - b, axis=-1).sum(-1)
    if metric == "sum_cosine":
        a, b = (rows / np.linalg.norm(rows, axis=-1, keepdims=True) for rows in (a, b))
        return (1 - np.abs(np.einsum("apk,bpk->abp", a, b))).sum(-1)
    names = {"l1": "cityblock", "l2": "euclidean", "cosine": "cosine"}
    return cdist(a.reshape(len(a), -1), b.reshape(len(b), -1), names[metric])


@pytest.mark.parametrize("metric", METRICS)
@given(n=st.integers(1, 14), m=st.integers(1, 14), points=st.integers(1, 1200))
def test_equals_brute_force(metric, n, m, points):
    a, b = np.split(
        np.random.default_rng(points).standard_normal((n + m, points, 3), np.float32), [n]
    )
    assert_allclose(fx.distance_matrix(a, b, metric), brute_force(a, b, metric), 2e-5, 1e-6)


@pytest.mark.parametrize("metric", METRICS)
def test_many_tiles(metric):
    a, b = np.split(np.random.default_rng(0).normal(size=(840, 11, 3)), [301])
    assert_allclose(fx.distance_matrix(a, b, metric), brute_force(a, b, metric), 2e-5, 1e-6)


@pytest.mark.parametrize("metric", ["l1", "l2", "sum_l2"])
@pytest.mark.parametrize(("dtype", "origin"), [(np.float32, 1e3), (np.float64, 1e9)])
@pytest.mark.parametrize("count", [1, 20])
def test_nearly_equal_rows_do_not_cancel(metric, dtype, origin, count):
    rng = np.random.default_rng(0)
    b = (origin + rng.normal(size=(20, 999, 3))).astype(dtype)
    a = (b + rng.normal(0, 1e-3, b.shape)).astype(dtype)[:count]
    assert_allclose(fx.distance_matrix(a, b, metric), brute_force(a, b, metric), 1e-4)
    assert_array_equal(np.diag(fx.distance_matrix(b[:count], b, metric)), 0)


@pytest.mark.parametrize("odd_rows", [[0], [1], range(20, 40)])
def test_l1_keeps_its_digits_beside_far_rows(odd_rows):
    rows = np.random.default_rng(0).standard_normal((40, 3000), np.float32)
    rows[list(odd_rows)] += 1e4
    a = rows + np.float32(0.01)
    assert_allclose(fx.distance_matrix(a, rows, "l1"), brute_force(a, rows, "l1"), 5e-6)
    assert_array_equal(fx.distance_matrix(a, rows, "l1", 1), fx.distance_matrix(a, rows, "l1", 7))


def test_zero_vectors_and_signs():
    a = np.array([[[0, 0, 0], [1, 2, 3]]])
    assert_allclose(fx.distance_matrix(a, -a, "sum_cosine"), [[1]], atol=1e-6)
    assert_allclose(fx.distance_matrix(a[0], -a[0], "cosine"), [[1, 1], [1, 2]], atol=1e-6)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("count", [2, 20])
def test_any_bad_value_raises(metric, bad, side, count):
    rows = np.ones((2, count, 37, 3), np.float32)
    rows[side, 1, -1, 2] = bad
    with pytest.raises(fx.InputError, match="NaN"):
        fx.distance_matrix(*rows, metric)


def test_no_rows():
    assert fx.distance_matrix(np.ones((0, 4)), np.ones((3, 4))).shape == (0, 3)


@given(count=st.integers(1, 9), length=st.integers(1, 300))
def test_byte_products_are_exact(count, length):
    rows = np.random.default_rng(length).integers(-128, 128, (count, length), np.int8)
    assert_array_equal(byte_products(rows, rows[0]), rows.astype(int) @ rows[0].astype(int))
