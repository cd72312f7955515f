"""How a face was seen, and how well."""

from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array, unit_vectors
from face3dx.geometry import KDTree, fit_patches
from face3dx.registration.anatomy import INSIDE_THE_HEAD
from face3dx.registration.average import AverageFace

DENSITY_REACH, ON_FACE = 14.0, 8.0  # mm


@dataclass(frozen=True)
class Quality:
    """How a face was seen, and how well.

    Attributes
    ----------
    coverage : float
        The share of the face that was seen.
    fit : float
        Millimetres from the average face, as a root mean square over what was seen.
    noise : float
        In millimetres.
    yaw, pitch : float or None
        Degrees by which the sensor was to the subject's left, and above. None unless the scan is a
        single view.
    covered : float
        The share of the eyes, nose and mouth that something hides.
    size : float
        As a multiple of life size; exactly 1 for any that a real head can have.
    """

    coverage: float
    fit: float
    noise: float
    yaw: float | None
    pitch: float | None
    covered: float = 0.0
    size: float = 1.0

    def __str__(self) -> str:
        view = "" if self.yaw is None else f", from yaw {self.yaw:.0f}° and pitch {self.pitch:.0f}°"
        remarks = f"; {self.covered:.0%} covered" * (self.covered >= 0.05)
        remarks += f"; {self.size:.2f} times life size" * (self.size != 1)
        figures = f"noise {self.noise:.1f} mm, fit {self.fit:.1f} mm"
        return f"{self.coverage:.0%} seen{view}; {figures}{remarks}"


def line_of_sight(surface: Array, average: AverageFace) -> Array:
    """The direction to the sensor, or zero if the scan is not a single view.

    Bare points tell it too: they are dense in proportion to how squarely the surface faces it.
    """
    tree = KDTree(surface)
    distances, nearest = tree.query(average.points[:: len(average.points) // 500 + 1], n_jobs=1)
    centres = tree.points[np.unique(nearest[distances <= max(ON_FACE, distances.min())])]
    patches = fit_patches(tree, centres, DENSITY_REACH, centres - INSIDE_THE_HEAD, n_jobs=1)
    density = patches.neighbours / max(np.median(patches.neighbours), 1)
    trust = np.ones(len(density))
    for _ in range(4):  # holes and rims are sparser than their slope explains
        sight = np.linalg.lstsq(patches.normals * trust[:, None], density * trust)[0]
        misfit = np.abs(density - patches.normals @ sight)
        trust = 1 / np.hypot(1, misfit / 0.1)
    return unit_vectors(sight) * (np.median(misfit) < np.median(np.abs(density - 1)))
