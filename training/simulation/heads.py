"""Heads from ICT-FaceKit (USC Institute for Creative Technologies; MIT licence), made more varied.

The model is an .npz file of the kit's first 14,834 vertices: `neutral` in millimetres, `triangles`,
the int16 modes `identity` and `expression` in steps of 1/200 mm, `expression_names` and
`landmarks68`.
"""

from dataclasses import dataclass, replace

import numpy as np

from face3dx.arrays import unit_vectors
from face3dx.demo import people
from face3dx.geometry import apply_pose, procrustes
from simulation.meshes import Mesh, between, sheet, waves

LANDMARKS = [36, 39, 42, 45, 30, 48, 54]  # of the 68, in the order of face3dx's
MOUTH_CAVITY = slice(11248, 13294)
# Muscles that move together. Others are added at random.
EXPRESSIONS = [
    ("mouthSmile", "cheekRaiser", "cheekSquint", "eyeSquint"),
    ("mouthSmile", "cheekRaiser", "mouthUpperUp", "mouthLowerDown", "mouthStretch"),
    ("jawOpen", "browInnerUp", "browOuterUp", "eyeWide"),
    ("jawOpen", "mouthFunnel"),
    ("noseSneer", "mouthUpperUp", "browDown"),
    ("mouthPucker",),
    ("cheekPuff", "mouthPress"),
    ("mouthFrown", "mouthShrugLower"),
]


@dataclass(frozen=True)
class Head:
    """In the frame of a face, and of the typical size."""

    mesh: Mesh
    landmarks: np.ndarray


def generated(rng):
    """The project's own, as in the demo: with no neck and no folds, like a mannequin."""
    expression = rng.choice(list(people.EXPRESSIONS))
    person = people.Person(rng.integers(10**6, 10**9))
    points, _, landmarks = person.head(expression)
    size = np.cbrt(person.stretch.prod())
    mesh = sheet(points / size)
    return Head(replace(mesh, skin=mesh.skin + 1), landmarks / size)


class Heads:
    def __init__(self, path):
        model = np.load(path)
        self.triangles, self.names = model["triangles"], model["expression_names"]
        self.landmarks = model["landmarks68"][LANDMARKS]
        self.mean = model["neutral"] - model["neutral"][self.landmarks[4]]
        self.identity, self.expression = (
            model[name].reshape(len(model[name]), -1) / np.float32(200)
            for name in ("identity", "expression")
        )
        self.skin = np.ones(len(self.mean))
        self.skin[MOUTH_CAVITY] = 0
        x, y, z = self.mean.T
        self.face = np.flatnonzero((np.hypot(x / 65, y / 78) < 1) & (z > -70) & (self.skin > 0))[
            ::8
        ]
        self.outwards = unit_vectors(self.mean - (0, 5, -105))

    def __call__(self, rng, flatness=0.0):
        neutral = self.neutral(rng, flatness)
        pose = procrustes(neutral[self.face], self.mean[self.face], rescale=True)
        vertices = apply_pose(pose, neutral + self.movement(rng))
        return Head(Mesh(vertices, self.triangles, self.skin), vertices[self.landmarks])

    def neutral(self, rng, flatness):
        """The kit's people are few, so noses, cheeks, proportions and beards vary further."""
        shape = self.mean + self._moved(rng.normal(0, rng.uniform(0.7, 1.2), 100), self.identity)
        x, y, _ = self.mean.T
        nose = np.exp(-((x / 17) ** 2) - ((y - 14) / 30) ** 4)
        cheeks = np.exp(-(((np.abs(x) - 52) / 26) ** 2) - ((y + 18) / 36) ** 2)
        eyes = np.exp(-(((np.abs(x) - 28) / 20) ** 2) - ((y - 35) / 13) ** 2)
        rise = rng.normal(-1, 2.5) * nose + rng.normal(1, 2.5) * cheeks + rng.normal(1, 2) * eyes
        rise += flatness * (5 * cheeks + 4 * eyes - 7 * nose)
        rise += rng.uniform(0, 1.2) * waves(rng, self.mean, 90)
        if rng.random() < 0.15:
            beard = 1 / (1 + np.exp((y + 50 - 0.5 * np.abs(x)) / 4))
            beard += 0.5 * np.exp(-((x / 25) ** 4) - ((y + 25) / 6) ** 2)
            rise += beard * between(rng, 2, 10) * (1 + 0.2 * waves(rng, self.mean, 15))
        return (shape + rise[:, None] * self.outwards) * rng.normal(1, 0.025, 3)

    def movement(self, rng):
        """Of each vertex, by an expression."""
        return self._moved(self._muscles(rng), self.expression)

    def _muscles(self, rng):
        weights = np.maximum(0, rng.normal(0, 0.05, len(self.names)))
        if rng.random() < 0.6:
            chosen = EXPRESSIONS[rng.integers(len(EXPRESSIONS))]
            others = (str(name).split("_")[0] for name in rng.choice(self.names, 2))
            for name, most in [*((n, 1.15) for n in chosen), *((n, 0.5) for n in others)]:
                weights += np.char.startswith(self.names, name) * most * rng.uniform(0.2, 1)
        return weights + np.char.startswith(self.names, "eyeBlink") * (rng.random() < 0.15)

    @staticmethod
    def _moved(weights, modes):
        return (weights.astype(np.float32) @ modes).reshape(-1, 3)
