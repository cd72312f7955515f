"""The cases of ratios.py under pytest-benchmark, for its statistics and comparisons over time."""

import numpy as np
import pytest

from cases import CASES, OURS

PEERS = 6  # the most that a case has


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return request.param, CASES[request.param][0]()


@pytest.mark.parametrize("contender", range(1 + PEERS))
def test_speed(benchmark, case, contender):
    benchmark.group, kernel = case
    if contender >= len(kernel.contenders):
        pytest.skip("no further peer")
    benchmark.name, run = list(kernel.contenders.items())[contender]
    error = benchmark.extra_info["error"] = float(kernel.error(benchmark(run)))
    # Speed counts only at an accuracy as good as the peer's, up to single precision.
    assert np.isnan(error) or kernel.error(kernel.contenders[OURS]()) <= 1.2 * error + 2e-5
