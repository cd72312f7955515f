import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from face3dx.geometry import Subspace


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize(("count", "rank", "length"), [(1, 1, 1), (12, 16, 32), (29, 19, 101)])
def test_residuals_equal_plain_irls_whatever_the_other_rows(count, rank, length):
    rng = np.random.default_rng(0)
    modes = np.linalg.qr(rng.normal(size=(length, rank)))[0].T * rng.uniform(1, 9, (rank, 1))
    seen = rng.random((count, length)) < 0.8
    rows, ridges = rng.standard_cauchy((count, length)) * seen, rng.uniform(1, 3, count)
    fit, scales = 0 * rows, (8, 4, 2)
    for scale in scales:
        residual = (rows - fit) * seen
        target = fit + residual / (1 + (residual / scale) ** 2) ** 2
        fit = target @ modes.T / ((modes**2).sum(axis=1) + ridges[:, None]) @ modes
    found = Subspace(modes).residuals(rows, ridges, scales)
    assert_allclose(found, (rows - fit) * seen, rtol=1e-5, atol=1e-4)
    assert_array_equal(Subspace(modes).residuals(rows[-1:], ridges[-1], scales), found[-1:])
