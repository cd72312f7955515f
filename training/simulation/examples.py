"""Scenes, and from each some supposed faces with the truth about them."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import expit

from face3dx.arrays import lengths_of
from face3dx.geometry import apply_pose
from face3dx.registration.anatomy import TYPICAL
from face3dx.registration.crop import FEWEST_POINTS
from face3dx.registration.detection import detect
from face3dx.registration.finder import ROUNDS, Scene
from face3dx.registration.relief_image import CHART, around_the_face, outer_surface, relief_image
from simulation.heads import generated
from simulation.meshes import between, joined, rotation
from simulation.occluders import worn_by
from simulation.sensors import SENSORS
from simulation.things import THINGS, shirt, torso

# Millimetres by which a pose misplaces a face: half a face at this error, and how soft that is.
ASTRAY, SOFTNESS = 17.0, 2.0
LEAST_SKIN, ENOUGH_SKIN = 0.08, 0.22  # of the face. Between them, either answer will do
MIDDLE = lengths_of(CHART.places / (85, 72)) < 1
NECK = np.array([0, -80, -125])  # about which a head nods
GENERATED = 0.06  # the share of heads that are the project's own
SEARCHED = 0.3  # the share of heads on which the finder's own poses are taken too


class Example(NamedTuple):
    image: np.ndarray  # int8
    face: float  # from 0 to 1; NaN where it is not known, as for the rest
    size: float  # its logarithm
    landmarks: np.ndarray
    covered: np.ndarray  # int8 on the chart: 1, 0, or −1 for nothing


def drawn(options, rng):
    return list(options)[rng.choice(len(options), p=list(options.values()))]


def pose_of(linear, shift):
    return np.block([[linear, np.reshape(shift, (3, 1))], [np.array([0, 0, 0, 1])]])


def seen(mesh, view, half, rng):
    """In the frame of the mesh. A fifth of the scans are cut off, as by the edge of an image."""
    points, skin = drawn(SENSORS, rng)(mesh.moved(view), half, rng)
    if rng.random() < 0.2:
        kept = points @ rotation(rng, (0, 15, 180))[0] < rng.uniform(0, 90)
        points, skin = points[kept], skin[kept]
    return points @ view, skin


def found_in(points, size, most):
    """The finder's best poses, were the scene so many times life size."""
    scene = Scene(points / size)
    rounds = filter(len, np.split(scene.seeds, ROUNDS[:2])[:-1])
    found = sorted((p for seeds in rounds for p in scene.proposals(seeds)), key=lambda p: -p[1])
    return [pose @ np.diag([*3 * [1 / size], 1]) for pose, _ in found[:most]]


def of_a_thing(rng):
    mesh = drawn(THINGS, rng)(rng)
    points, _ = seen(mesh, rotation(rng, (20, 25, 10)), 190, rng)
    sizes = 1, between(rng, 0.6, 1.8)
    for pose in (p for size in sizes if len(points) for p in found_in(points, size, 3)):
        yield from example(apply_pose(pose, points))


def hard_negatives(rng):
    """What the network so far likes best in a thing, or in a strip of it."""
    mesh = (shirt if rng.random() < 0.5 else drawn(THINGS, rng))(rng)
    points, _ = seen(mesh, rotation(rng, (15, 25, 5)), 190, rng)
    if rng.random() < 0.75:
        across = points @ rotation(rng, (5, 0, 10))[1]
        top = rng.uniform(-20, 150)
        points = points[(across < top) & (across > top - between(rng, 45, 220))]
    sizes = 1, between(rng, 0.5, 2.2)
    poses = [pose for size in sizes if len(points) for pose in found_in(points, size, 5)]
    found = sorted((detect(points, pose) for pose in poses), key=lambda f: -f.confidence)
    for detection in found[:3]:
        yield from example(apply_pose(detection.pose, points))


def of_a_head(heads, rng, hard=False):
    """A `hard` one is flatter, or is bowed or raised further on a body that stays upright."""
    flatness = rng.uniform(-0.3, 1.2) if hard else 0
    head = generated(rng) if rng.random() < GENERATED else heads(rng, flatness)
    body, worn = torso(rng).moved(rotation(rng, (6, 20, 4))), worn_by(head, rng)
    searched = rng.random() < SEARCHED
    yaw = rng.uniform(-90, 90) if rng.random() < 0.35 else rng.normal(0, 22)
    angles = (
        yaw * (3 if searched and rng.random() < 0.4 else 1),
        rng.triangular(-75, 50, 65) if hard else rng.normal(0, 19),
        rng.uniform(-30, 30),
    )
    view = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
    if hard:  # a bowed chin nearly touches the chest, and a sensor bridges the gap
        nod = Rotation.from_euler("x", -angles[1] * rng.uniform(0.4, 1), degrees=True).as_matrix()
        body = body.moved(nod, NECK - nod @ NECK)
    mesh = joined([head.mesh, body, *worn])
    points, skin = seen(mesh.moved(np.eye(3), (0, 0, 45)), view, 150 + 40 * searched, rng)
    points -= (0, 0, 45)
    poses = [
        pose_of(
            rotation(rng, 3.5 * spread) * np.exp(rng.normal(0, 0.08 * spread)),
            rng.normal(0, 2.5 * spread, 3),
        )
        for spread in (0.5, 1, 1.8)
    ]
    if searched and len(points):
        poses += found_in(points, between(rng, 0.45, 2.2) if rng.random() < 0.6 else 1, 4)
    for pose in poses:
        yield from example(apply_pose(pose, points), skin, pose, head.landmarks)


def example(points, skin=None, pose=None, landmarks=None):
    """`pose` takes the head from its own frame to that of the points."""
    near = around_the_face(points)
    if near.sum() < FEWEST_POINTS:
        return
    radii, counts = outer_surface(points[near])
    image = np.rint(127 * relief_image(radii, counts)).astype(np.int8)
    unknown = np.nan, np.full((7, 3), np.nan), np.full(radii.shape, -1, np.int8)
    outline = np.vstack([TYPICAL.landmarks, (0, -72, -25), (0, 70, -25)])
    error = np.inf if pose is None else lengths_of(apply_pose(pose, outline) - outline).mean()
    if error > 1.5 * ASTRAY or not (near & skin).any():
        yield Example(image, 0, *unknown)
        return
    skin_radii, skin_counts = outer_surface(points[near & skin])
    covered = (skin_counts < 0.5 * counts) | (radii > skin_radii + 2)
    share = (~covered & (counts > 0.1))[MIDDLE].mean()
    face = expit((ASTRAY - error) / SOFTNESS) if share > ENOUGH_SKIN else np.nan
    if share < LEAST_SKIN:
        yield Example(image, 0, *unknown)
        return
    size, places = np.log(np.linalg.det(pose)) / 3, apply_pose(pose, landmarks)
    yield Example(image, face, size, places, np.where(counts > 0.1, covered, -1).astype(np.int8))
