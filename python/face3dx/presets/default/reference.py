"""The generated head as a face. It belongs to nobody, so it is an impostor to everyone.

A scan's distance to it shows how near that scan comes to strangers, with no cohort to ask.
"""

from functools import cache

import numpy as np

from face3dx.arrays import unit_vectors
from face3dx.registration import Face, Registration, starting_face
from face3dx.registration.anatomy import MARKINGS, TYPICAL, bumps_at

SPACING, NOISE = 2.0, 0.3  # mm


@cache
def reference_face() -> Face:
    """As a camera in front sees it, with the light beside the lens."""
    y, x = np.mgrid[-84:104:SPACING, -78 : 78 + SPACING : SPACING]
    z = TYPICAL.heights(x, y)
    lit = unit_vectors(np.dstack([*np.gradient(z, SPACING), np.ones(z.shape)]))[..., 2]
    grey = 200 * (1 - bumps_at(MARKINGS, x, y)) * (0.55 + 0.45 * lit)
    seen = (z > TYPICAL.heights(np.full(x.shape, 100.0), y) + 1) & (lit > 0.1)
    return Face(
        surface=np.dstack([x, y, z])[seen].astype(np.float32),
        surface_colors=grey[seen, None].repeat(3, axis=1).astype(np.uint8),
        noise=NOISE,
        spacing=SPACING,
        given_landmarks={},
        face_from_scan=np.eye(4),
        average=starting_face(Registration()),
    )
