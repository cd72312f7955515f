"""Searching a scan for all its faces: in each unit that it may be in, and at any size of head."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.errors import NoFaceError
from face3dx.geometry import KDTree, apply_pose, fit_patches, in_unit_ball, selected, voxel_means
from face3dx.registration.detection import SURE, Detection, centred, scale_of
from face3dx.registration.finder import LEAST_EVIDENCE, ROUNDS, Scene
from face3dx.registration.heads import CELL, FEWEST_VOTES, HEAD_WIDTH, WHOLE_HEAD, head_centres
from face3dx.registration.quality import DENSITY_REACH
from face3dx.registration.relief_image import THINNING, around_the_face
from face3dx.registration.sampling import overview, points_near
from face3dx.scans import DepthScan, Scan, likely_units, millimetres_in
from face3dx.scans.scan import FURTHEST_FACE, out_of_range

LIFE_SIZES = (0.77, 1.3)  # of a real head, from a small child's up, relative to the typical one
SIZES = (1, 0.72, 1.4, 0.52, 1.95, 2.7)  # each search covers a fifth more or less
IN_A_ROOM = SIZES[:3]  # it is a camera's, whose scale is known
FEW_ROUNDS = 2  # of seeds: at other sizes, and in a stream, whose next frame is another chance
# In the frame of a face, the middle of its head; then the radii of the head, and of all that the
# face network looks at.
HEAD_CENTRE, HEAD_RADIUS, SURROUNDINGS = np.array([0, 25, -100.0]), 135.0, 200.0
BUST = 2500  # cells, or about 0.7 m² of surface, up to which a scan is searched as a whole
ANGLE = CELL / 4000  # radians between the pixels that show where heads are, as far as 4 m


def search(scan: Scan) -> tuple[list[Detection], float]:
    """The faces, the nearest or largest first; and the millimetres in the scan's unit."""
    points = overview(scan, ANGLE)
    if isinstance(scan, DepthScan) and len(points) and points[:, 2].min() > FURTHEST_FACE:
        raise NoFaceError(out_of_range(scan.intrinsics.depth_scale or 1, np.median(points[:, 2])))
    units = map(millimetres_in, [scan.unit] if scan.unit else likely_units(points))
    searches = [_Search(scan, unit, points) for unit in units]
    for size, one in product(SIZES, searches):
        if one.confidence > SURE or all(other.confidence <= SURE for other in searches):
            one.at_size(size)
    if found := [one for one in searches if one.faces]:
        best = max(found, key=lambda one: one.confidence)
        return _nearest_first(scan, best.faces, best.unit), best.unit

    named = scan.unit if isinstance(scan.unit, str) else f"units of {scan.unit} mm"
    tried = f"with lengths in {named}" if scan.unit else "whether lengths are in mm, cm or m"
    message = f"no face found at half to three times life size, {tried}"
    if any(one.is_a_room for one in searches):
        message = "no face is in view. Come closer, and face the camera"
    if rejects := [reject for one in searches for reject in one.rejects]:
        raise no_face(message, max(rejects, key=lambda reject: reject.confidence), points)
    raise NoFaceError(message)


@dataclass(eq=False)
class _Search:
    """In one unit. Its detections' poses are from the scan's own frame."""

    scan: Scan
    unit: float
    rest: Array  # an overview of the scan, without the heads that have a sure face
    faces: list[Detection] = field(default_factory=list)
    rejects: list[Detection] = field(default_factory=list)
    is_a_room: bool = False

    @property
    def confidence(self) -> float:
        return max((face.confidence for face in self.faces), default=-np.inf)

    def at_size(self, size: float) -> None:
        """Every place gets the same effort, so that a clear face cannot hide a nearer, poor one."""
        if self.is_a_room and size not in IN_A_ROOM:
            return
        scale, rounds = self.unit / size, len(ROUNDS) if size == 1 else FEW_ROUNDS
        cells = voxel_means(self.rest, CELL / scale)
        self.is_a_room |= size == 1 and len(cells) > BUST * max(SIZES) ** 2
        if self.confidence <= SURE and 0 < len(cells) <= BUST:
            points = self.scan.points
            to_scene = centred(np.median(points[:: len(points) // 500 + 1], axis=0), scale)
            scene = Scene(apply_pose(to_scene, points))
            self._add(_in_scan(scene.search(scene.seeds, rounds), to_scene), size)
        # At another size only a sure face counts, and that is on a whole head with a clear relief.
        votes, least = (FEWEST_VOTES, -np.inf) if size == 1 else (WHOLE_HEAD, LEAST_EVIDENCE)
        for centre in head_centres(scale * outside(self._sure_poses(), cells), votes):
            if len(outside(poses := self._sure_poses(), centre[None] / scale)):
                self._add(face_near(self.scan, centre / scale, scale, poses, rounds, least), size)

    def _add(self, found: Detection | None, size: float) -> None:
        if found is None:
            return
        # Each further size is one more chance for a thing to pass, so it must leave no doubt.
        is_life_size = size == 1 and (found.odds < 0 or beyond_life_size(found, self.unit) == 1)
        if not is_life_size and found.confidence <= SURE:
            return
        same = [face for face in self.faces if is_one_head(face.pose, found.pose)]
        if found.odds < 0:
            self.rejects.append(found)
        elif all(found.confidence > face.confidence for face in same):
            self.faces = [face for face in self.faces if face not in same] + [found]
            if found.confidence > SURE:
                # Thinned once, as each further size makes its own cells of it.
                finest = CELL * min(SIZES) / self.unit
                self.rest = voxel_means(outside([found.pose], self.rest), finest / 2)

    def _sure_poses(self) -> list[Array]:
        return [face.pose for face in self.faces if face.confidence > SURE]


def face_near(
    scan: Scan,
    centre: Array,
    scale: float,
    taken: Sequence[Array],
    rounds: int,
    least: float = -np.inf,
) -> Detection | None:
    """The likeliest candidate on a head around there, but not on those whose poses are `taken`.

    `scale` is the millimetres of a typical head in one unit of the scan.
    """
    to_scene = centred(centre, scale)
    points = points_near(scan, centre, SURROUNDINGS / scale, THINNING / scale)
    if not len(points := apply_pose(to_scene, outside(taken, points))):
        return None
    scene = Scene(points)
    seeds = scene.seeds[lengths_of(scene.coarse.points[scene.seeds]) < HEAD_RADIUS]
    found = scene.search(seeds, rounds, least)
    # A room has many round things, so a doubtful face must also show in the coarse relief.
    if found and found.odds >= 0 and found.confidence <= SURE:
        found = scene.search(seeds, rounds, LEAST_EVIDENCE)
    return _in_scan(found, to_scene)


def outside(poses: Sequence[Array], points: Array) -> Array:
    """The points that belong to none of these faces' heads."""
    for pose in poses:
        to_unit_ball = centred(HEAD_CENTRE, 1 / HEAD_RADIUS) @ pose
        points = selected(points, ~in_unit_ball(to_unit_ball, points))
    return points


def centre_of(pose: Array) -> Array:
    """Of a face's head, in the scan."""
    return apply_pose(np.linalg.inv(pose), HEAD_CENTRE)


def is_one_head(one: Array, other: Array) -> bool:
    apart = lengths_of(centre_of(one) - centre_of(other))
    return bool(apart < HEAD_WIDTH / max(scale_of(one), scale_of(other)))


def beyond_life_size(face: Detection, unit: float) -> float:
    """The head's size as a multiple of the typical one, or 1 if a real head can have it."""
    return 1.0 if LIFE_SIZES[0] < face.size * unit < LIFE_SIZES[1] else face.size * unit


def no_face(message: str, best: Detection, points: Array) -> NoFaceError:
    chance = 1 / (1 + np.exp(min(-best.odds, 50)))
    error = NoFaceError(f"{message}. The best candidate is {chance:.0%} likely to be one")
    placed = apply_pose(best.pose, points)
    error.candidate = placed[around_the_face(placed)]
    return error


def _nearest_first(scan: Scan, faces: list[Detection], unit: float) -> list[Detection]:
    """Bare points have no camera, but they are densest on what was nearest to it.

    They are counted where the head faces the sensor, so that a turned or half hidden face loses
    nothing. A head beyond life size counts by the points that it would have at life size.
    """

    def distance(face: Detection) -> float:
        if isinstance(scan, DepthScan):
            return float(lengths_of(centre_of(face.pose)))
        size = beyond_life_size(face, unit)
        points = scan.points[around_the_face(apply_pose(face.pose, scan.points))]
        some, radius = points[:: len(points) // 500 + 1], DENSITY_REACH * size / unit
        return -np.percentile(fit_patches(KDTree(points), some, radius, n_jobs=1).neighbours, 90)

    return sorted(faces, key=distance) if len(faces) > 1 else faces


def _in_scan(found: Detection | None, to_scene: Array) -> Detection | None:
    return found and replace(found, pose=found.pose @ to_scene)
