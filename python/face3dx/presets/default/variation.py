"""How two scans of one person differ: a linear model of the heights at the chart's samples.

Its modes are orthogonal, and each is as long as the deviation along it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import Subspace
from face3dx.presets.default.chart import MIRRORED_SAMPLES

MODES_FILE = Path(__file__).with_name("modes.npy")
MODES = 80
SIMULATED_PAIRS = 75  # how many real pairs the simulated modes are worth
OCCLUSION = 8.0  # mm; a larger difference is no movement of the skin
IRLS_SCALES = (8, 5, 3.5, 2.5, 1.8, 1.3)  # mm


@cache
def simulated_modes() -> Array:
    return np.load(MODES_FILE).astype(np.float32)


def learned_modes(differences: Array) -> Array:
    """From the simulated modes, these real differences, and their mirror images."""
    real = differences / (1 + (differences / OCCLUSION) ** 4) / 2**0.5
    rows = np.vstack([simulated_modes() * SIMULATED_PAIRS**0.5, real, real[:, MIRRORED_SAMPLES]])
    return principal_modes(rows / (SIMULATED_PAIRS + len(real)) ** 0.5, MODES)


def principal_modes(rows: Array, count: int) -> Array:
    return np.linalg.eigh(rows @ rows.T)[1].T[::-1][:count] @ rows


def subspace_residual(
    rows: Array, modes: Array | None = None, ridges: Array | float = 2.25
) -> Array:
    """Each row less its robust fit by the modes, by default the simulated ones. 0 is not seen."""
    subspace = _simulated() if modes is None else Subspace(modes)
    return subspace.residuals(rows, ridges, IRLS_SCALES)


@cache
def _simulated() -> Subspace:
    return Subspace(simulated_modes())
