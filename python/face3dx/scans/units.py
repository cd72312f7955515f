"""Length units, and which of them a scan of a head can be in."""

from contextlib import suppress

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0}

# From half a face to a large room, in millimetres; most scans are a head or a bust.
SMALLEST_SCENE, USUAL_SCENE, LARGEST_SCENE = 70.0, 400.0, 15_000.0

Unit = str | float  # one of those names, or the millimetres in it


def as_unit(unit: Unit) -> Unit:
    if isinstance(unit, str) and unit in MILLIMETRES:
        return unit
    with suppress(TypeError, ValueError):
        if not isinstance(unit, bool) and 1e-6 <= float(unit) <= 1e6:
            return float(unit)
    raise InputError(f"a unit is mm, cm, m, or the number of millimetres in it; not {unit!r}")


def millimetres_in(unit: Unit) -> float:
    return MILLIMETRES[unit] if isinstance(unit, str) else unit


def likely_units(points: Array) -> list[str]:
    """The units in which the points could hold a face, the most likely first."""
    if not len(points):
        return []
    axes = np.sort(points[:: len(points) // 2000 + 1].T)
    low, high = axes[:, (stray := axes.shape[1] // 100)], axes[:, -1 - stray]
    sizes = {unit: np.linalg.norm(high - low) * scale for unit, scale in MILLIMETRES.items()}
    possible = [unit for unit, size in sizes.items() if SMALLEST_SCENE < size < LARGEST_SCENE]
    return sorted(possible, key=lambda unit: abs(np.log(sizes[unit] / USUAL_SCENE)))
