import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from face3dx.presets.default.chart import CHART, MIRRORED_SAMPLES, SAMPLES
from face3dx.presets.default.variation import (
    learned_modes,
    principal_modes,
    simulated_modes,
    subspace_residual,
)


def test_detail_outlasts_variation_a_hand_and_a_hidden_part():
    rng = np.random.default_rng(0)
    detail = rng.normal(0, 0.3, (20, len(SAMPLES)))
    seen = detail + rng.normal(size=(20, len(simulated_modes()))) @ simulated_modes()
    seen[:, 300:320] += 20
    seen[:, -50:] = 0
    residual = subspace_residual(seen, simulated_modes())
    clear = np.r_[:300, 320 : len(SAMPLES) - 50]
    assert np.abs(residual - detail)[:, clear].mean() < 0.3 * np.abs(seen - detail)[:, clear].mean()
    assert not residual[:, -50:].any() and residual[:, 300:320].mean() > 19


def test_it_learns_how_one_persons_scans_differ_and_the_mirror_image():
    grimace = np.random.default_rng(1).normal(0, 1, len(SAMPLES))
    modes = learned_modes(np.outer([2, -2, 3], grimace))
    for change in (grimace, grimace[MIRRORED_SAMPLES]):
        before, after = (
            np.abs(subspace_residual(change[None], m)).mean() for m in (simulated_modes(), modes)
        )
        assert after < 0.1 * before
    places = CHART.places.reshape(-1, 2)[SAMPLES]
    assert_allclose(places[MIRRORED_SAMPLES], places * (-1, 1))


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_principal_modes_are_the_scaled_singular_vectors(shape):
    changes = np.random.default_rng(0).normal(size=shape)
    _, lengths, directions = np.linalg.svd(changes)
    assert_allclose(abs(principal_modes(changes, 3)), abs(lengths[:3, None] * directions[:3]))


def test_the_script_makes_the_shipped_modes(tmp_path):
    script = Path(__file__).parents[2] / "training/variation.py"
    subprocess.run([sys.executable, script, "--out", tmp_path / "modes.npy"], check=True)
    made, shipped = np.load(tmp_path / "modes.npy").astype(float), simulated_modes()
    assert_allclose(made.T @ made, shipped.T @ shipped, atol=0.02)
