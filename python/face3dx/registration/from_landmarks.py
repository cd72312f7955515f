"""The rough pose of a scan from its landmarks, with checks that they make sense."""

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.errors import InputError
from face3dx.geometry import apply_pose, procrustes
from face3dx.registration.anatomy import MIRROR, TYPICAL
from face3dx.registration.detection import scaling
from face3dx.scans import LANDMARKS, MILLIMETRES, Scan, millimetres_in

# Millimetres.
WORST_LAYOUT = 11.0  # root mean square difference from typical landmarks, at an equal size
FURTHEST_OFF = 12.0  # from the surface, for the median landmark
NARROWEST = 8.0  # root mean square distance from a line
SIZES = (0.4, 3.7)  # of a face, relative to the typical one


def paired(landmarks: dict[str, Array], reference: Array) -> tuple[Array, Array]:
    """The given landmarks, and the rows of the (7, 3) `reference` that they correspond to."""
    rows = [LANDMARKS.index(name) for name in landmarks]
    return np.array(list(landmarks.values())), reference[rows]


def pose_from_landmarks(scan: Scan) -> tuple[Array, float]:
    """To the frame and the size of the typical face; and the millimetres in the scan's unit."""
    given, typical = paired(scan.landmarks or {}, TYPICAL.landmarks)
    if _spread(typical)[1] < NARROWEST or _spread(given)[1] <= 0.02 * _spread(given)[0]:
        raise InputError("the landmarks lie on one line. Add the nose tip or a mouth corner.")
    if _misfit(given, typical) > WORST_LAYOUT:
        mirrored = _misfit(given * MIRROR, typical) <= WORST_LAYOUT
        raise InputError(
            "the landmarks are mirrored: left and right are the subject's, not the viewer's"
            if mirrored
            else "the landmarks are not laid out like a face's. Check their names."
        )

    size = float(np.linalg.norm(_spread(given)) / np.linalg.norm(_spread(typical)))
    for unit in map(millimetres_in, [scan.unit] if scan.unit else MILLIMETRES):
        if SIZES[0] < size * unit < SIZES[1] and _on_surface(
            given, scan.points, FURTHEST_OFF * size
        ):
            return procrustes(given / size, typical) @ scaling(1 / size), unit
    raise InputError(
        "the landmarks are not on the scan, or not in its frame, or in no unit that makes the face"
        " half to three times life size"
    )


def _spread(points: Array) -> Array:
    return np.linalg.svd(points - points.mean(axis=0), compute_uv=False) / np.sqrt(len(points))


def _misfit(given: Array, typical: Array) -> float:
    moved = apply_pose(procrustes(given, typical, rescale=True), given)
    return np.sqrt(np.mean(lengths_of(moved - typical) ** 2))


def _on_surface(landmarks: Array, points: Array, radius: float) -> bool:
    # A turned head hides some landmarks, and eyes leave holes.
    sample = points[:: len(points) // 20_000 + 1]
    return any(
        np.count_nonzero([lengths_of(some - place).min() < radius for place in landmarks])
        >= len(landmarks) / 2
        for some in (sample, points)
    )
