"""Length units, and which of them a scan of a head can be in."""

import numpy as np

from face3dx.arrays import Array

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0}

# From half a face to a large room, in millimetres; most scans are a head or a bust.
SMALLEST_SCENE, USUAL_SCENE, LARGEST_SCENE = 70.0, 400.0, 15_000.0


def likely_units(points: Array) -> list[str]:
    """The units in which the points could hold a face, the most likely first."""
    if not len(points):
        return []
    low, high = np.percentile(points[:: len(points) // 2000 + 1], [1, 99], axis=0)
    sizes = {unit: np.linalg.norm(high - low) * scale for unit, scale in MILLIMETRES.items()}
    possible = [unit for unit, size in sizes.items() if SMALLEST_SCENE < size < LARGEST_SCENE]
    return sorted(possible, key=lambda unit: abs(np.log(sizes[unit] / USUAL_SCENE)))
