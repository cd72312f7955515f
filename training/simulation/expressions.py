"""Heads drawn straight onto the default preset's chart, which is far quicker than scanning them."""

import numpy as np

from face3dx.arrays import lengths_of, unit_vectors
from face3dx.geometry import apply_pose, procrustes, rasterize
from face3dx.presets.default.chart import CHART, ON_FACE, SAMPLES, in_view, typical
from face3dx.presets.default.expression import LEAST_ERROR, MOST_ERROR, inputs_of
from simulation.meshes import between, rotation, waves

POOL = 3000  # of each kind of random image


def charts_of(heads, expressions, rng):
    """Radial offsets from the typical face: at rest, then with each expression. NaN is a hole."""
    neutral = heads.neutral(rng, rng.uniform(-0.7, 0.8))
    pose = procrustes(neutral[heads.face], heads.mean[heads.face])
    turn, shift = rotation(rng, (2, 1.2, 1.2)), rng.normal(0, (0.7, 1.5, 1))
    # Some sensors see into the mouth.
    triangles = heads.triangles[heads.skin[heads.triangles].all(axis=1) | (rng.random() < 0.6)]

    def drawn(vertices):
        places, radii = CHART.project(apply_pose(pose, vertices) @ turn.T + shift)
        pixels = np.column_stack([*CHART.pixels_at(places), radii])
        facing = triangles[(lengths_of(places) < 170)[triangles].all(axis=1)]
        image = rasterize(pixels, facing, radii, np.full(ON_FACE.shape, np.nan))
        known = np.isfinite(image)
        sums, total = CHART.blur(np.array([np.nan_to_num(image), known]), sigma)
        return np.where(known, sums / (total + 1e-9) - typical().radii, np.nan)

    sigma = between(rng, 1.0, 4)
    moved = [
        neutral + heads.movement(rng) * (1 + 0.3 * waves(rng, heads.mean, 70))[:, None]
        for _ in range(expressions)
    ]
    return np.array([drawn(vertices) for vertices in (neutral, *moved)], np.float16)


def at_samples(images):
    return images.reshape(*images.shape[:-2], -1)[..., SAMPLES]


class Scanner:
    """Gives charts the variety of real faces, which the kit lacks, and the faults of real scans."""

    def __init__(self, charts, rng):
        charts = np.concatenate([charts, charts[..., ::-1]])
        self.rng, self.offsets = rng, at_samples(charts[:, 1:]).reshape(-1, len(SAMPLES))
        self.movements = (charts[:, 1:] - charts[:, :1])[..., ON_FACE].reshape(-1, ON_FACE.sum())
        makers = self._person, self._noise, self._seen, self._cover
        pools = [np.array([make() for _ in range(POOL)], np.float32) for make in makers]
        self.people, self.noises, self.seen, self.covers = map(at_samples, pools)
        self.skin = ((pools[2] > 0) & (pools[3] == 0))[:, ON_FACE]

    def __call__(self, count):
        """The network's inputs, and the movement on the face, which is NaN where it is no skin."""
        rng = self.rng
        chart = rng.integers(len(self.offsets), size=count)
        person, noise, view = rng.integers(POOL, size=(3, count))
        signs, error = (
            rng.choice([-1, 1], (2, count, 1)),
            between(rng, LEAST_ERROR, MOST_ERROR, (count, 1)),
        )
        offsets = self.offsets[chart] + self.covers[view] + signs[0] * self.people[person]
        offsets += signs[1] * error * between(rng, 0.6, 1.6, (count, 1)) * self.noises[noise]
        seen = np.isfinite(offsets) & (self.seen[view] > 0)
        movement = np.where(self.skin[view], self.movements[chart], np.float16(np.nan))
        return inputs_of(np.nan_to_num(offsets), seen, error), movement

    def _field(self, sigma):
        image = CHART.blur(self.rng.standard_normal(ON_FACE.shape), sigma)
        return image / image.std()

    def _person(self):
        image = sum(
            size * self.rng.random() * self._field(s) for size, s in ((2, 20), (1.2, 9), (0.6, 4))
        )
        return 0.85 * image + 0.55 * image[:, ::-1]

    def _noise(self):
        grazing = 1 + 2 * (np.abs(CHART.places[..., 0]) / 124) ** 3
        return grazing * (0.7 * self._field(between(self.rng, 1.5, 5)) + 0.5 * self._field(12))

    def _seen(self):
        rng, (x, y) = self.rng, np.moveaxis(CHART.places, 2, 0)
        sight = unit_vectors(np.append(rng.normal(0, (1, 0.5)) * rng.choice([0.2, 0.8]), 1))
        seen = in_view(sight).reshape(x.shape) + 0.08 * self._field(8) > rng.uniform(0, 0.35)
        seen &= self._field(between(rng, 3, 15)) < rng.uniform(1.5, 4)
        seen &= y + 6 * self._field(12) < rng.uniform(45, 130)  # hair
        if rng.random() < 0.2:
            seen &= (
                y > rng.uniform(5, 25) - rng.uniform(0, 0.3) * np.abs(x),
                np.abs(y - 30) > rng.uniform(12, 28),
                np.hypot(x - rng.uniform(-60, 60), y - rng.uniform(-60, 40)) > rng.uniform(25, 55),
            )[rng.integers(3)]
        return seen

    def _cover(self):
        """Hair or a collar that passed for skin."""
        rng = self.rng
        beyond = (
            lengths_of(CHART.places / (124, 90)) + 0.12 * self._field(15) - rng.uniform(0.8, 1.3)
        )
        return beyond.clip(0, 0.15) * rng.uniform(-30, 120)
