"""People made by varying the proportions of the typical head."""

from dataclasses import replace

import numpy as np

from face3dx.arrays import Array
from face3dx.registration.anatomy import MARKINGS, TYPICAL, bumps_at

# Bumps that are added to the face: x, y, width, height and rise, in millimetres.
EXPRESSIONS = {
    "neutral": [],
    "smile": [(36, -10, 14, 12, 4), (28, -36, 8, 8, -4)],
    "surprise": [(0, -40, 14, 6, -8), (28, 52, 16, 6, 2)],
    "pout": [(0, -38, 12, 10, 5), (40, -28, 12, 14, -2)],
}
STEP = 1.5  # mm


class Person:
    """A generated person.

    Parameters
    ----------
    seed : int
        The same seed gives the same person.
    """

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng([seed, 0])

        def varied(table: Array, deviations: Array | tuple[float, ...]) -> Array:
            return table + rng.normal(size=table.shape) * deviations

        def spots(count: int, sizes: tuple[float, float], rise: float) -> Array:
            places = rng.uniform((0, -70), (60, 80), (count, 2))
            return np.c_[places, rng.uniform(*sizes, (count, 2)), rng.normal(0, rise, count)]

        own_bumps = spots(14, (7, 16), 1.6)
        self.anatomy = replace(
            TYPICAL,
            sections=varied(TYPICAL.sections, (0, 1.5, 1.2, 2, 0.1)),
            nose=TYPICAL.nose * (1, rng.normal(1, 0.09), rng.normal(1, 0.08)),
            bumps=np.vstack(
                [TYPICAL.bumps * varied(np.ones((6, 5)), (0.03, 0.03, 0.08, 0.08, 0.15)), own_bumps]
            ),
        )
        self.stretch = rng.normal(1, 0.035, 3)
        self.skin = np.array([240, 195, 165]) * rng.uniform(0.45, 1)
        self.markings = np.vstack(
            [varied(MARKINGS, (1.5, 1.5, 1.5, 0.3, 0.06)), spots(20, (3, 9), 0.1)]
        )

    def head(self, expression: str = "neutral") -> tuple[Array, Array, Array]:
        """A (rows, columns, 3) sheet of points, its skin colour, and the (7, 3) landmarks."""
        bumps = np.vstack([self.anatomy.bumps, *EXPRESSIONS[expression]])
        anatomy = replace(self.anatomy, bumps=bumps)
        sheet = anatomy.surface(STEP)
        darkness = bumps_at(self.markings, sheet[..., 0], sheet[..., 1])
        x, y, _ = anatomy.landmarks.T
        landmarks = np.c_[x, y, anatomy.heights(x, y)]
        skin = self.skin * np.clip(1 - darkness, 0.1, 1.05)[..., None]
        return sheet * self.stretch, skin, landmarks * self.stretch
