"""Searching a scan in each unit that it may be in, and for a head of any size."""

from dataclasses import replace
from itertools import product

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import NoFaceError, log
from face3dx.geometry import apply_pose
from face3dx.registration.detection import SURE, Detection, scaling
from face3dx.registration.finder import ROUNDS, Scene
from face3dx.registration.relief_image import around_the_face
from face3dx.scans import Scan, likely_units, millimetres_in

LIFE_SIZES = (0.77, 1.3)  # of a real head, from a small child's up, relative to the typical one
SIZES = (1, 0.72, 1.4, 0.52, 1.95, 2.7)  # each search covers a fifth more or less
ROUNDS_AT_OTHER_SIZES = 2


def search(scan: Scan) -> tuple[Detection, float]:
    """The face, and the millimetres in the scan's unit."""
    centred = np.eye(4)
    centred[:3, 3] = -np.median(scan.points[:: len(scan.points) // 500 + 1], axis=0)
    units = map(millimetres_in, [scan.unit] if scan.unit else likely_units(scan.points))
    best = None
    for size, unit in product(SIZES, units):
        to_scene = scaling(unit / size) @ centred
        scene = Scene(apply_pose(to_scene, scan.points))
        found = scene.search(scene.seeds, len(ROUNDS) if size == 1 else ROUNDS_AT_OTHER_SIZES)
        # Each further size is one more chance for a thing to pass, so it must leave no doubt.
        if found and (size == 1 or found.confidence > SURE):
            if best is None or found.confidence > best[0].confidence:
                best = found, scene, to_scene, unit
            if found.confidence > SURE:
                break
    if best is None or best[0].odds < 0:
        named = scan.unit if isinstance(scan.unit, str) else f"units of {scan.unit} mm"
        tried = f"with lengths in {named}" if scan.unit else "whether lengths are in mm, cm or m"
        message = f"no face found at half to three times life size, {tried}"
        raise no_face(message, best[0], best[1].points) if best else NoFaceError(message)
    found, scene, to_scene, unit = best
    if len(faces := scene.with_others(found)) > 1:
        name = scan.name or "a scan"
        log.warning("%s: %d faces are in view; the largest was taken", name, len(faces))
    return replace(faces[0], pose=faces[0].pose @ to_scene), unit


def no_face(message: str, best: Detection, points: Array) -> NoFaceError:
    chance = 1 / (1 + np.exp(min(-best.odds, 50)))
    error = NoFaceError(f"{message}. The best candidate is {chance:.0%} likely to be one")
    placed = apply_pose(best.pose, points)
    error.candidate = placed[around_the_face(placed)]
    return error
