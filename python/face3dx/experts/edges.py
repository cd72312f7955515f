"""The second stage for texture: the directions of edges, at the shift where they agree best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array
from face3dx.experts.pairwise import Learned, PairwiseExpert
from face3dx.registration import Face
from face3dx.representations.unrolled import ON_FACE
from face3dx.representations.unrolled_colors import edges

REACH = 3  # cells; a noisy surface, or a colour camera beside the sensor, misplaces the texture
STIFFNESS = 0.003  # the correlation that a shift costs, for each squared cell
SOFT = 0.01  # the difference in correlation at which a shift counts 1/e as much
TINT_SAY = 0.6  # in choosing the shift
LEAST_ENERGY = 3.0  # less than this is no texture, such as the tint of a grey one

CHANNELS = 4  # of each of the two kinds
SHIFTS = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1).T


@dataclass(frozen=True)
class Edges(PairwiseExpert):
    """One less the correlation of the edges in brightness (EDGES), and in colour (TINT).

    Both are changes of logarithms, so the light's strength and colour, and the skin's, cancel.
    """

    edges: float = 1.0
    tint: float = 1.0

    @property
    def weights(self) -> Mapping[str, float]:
        return {"TEX-EDGES": self.edges, "TEX-TINT": self.tint}

    def describe(self, face: Face) -> Array | None:
        planes = edges(face)
        return None if planes is None else planes[:, ON_FACE].astype(np.float16)

    def prepare(self, description: Array) -> Array:
        """The weighted channels, their two weighted energies, and the weight."""
        values, weights = description[:-1].astype(np.float32), description[-1:].astype(np.float32)
        energies = (values**2).reshape(2, CHANNELS, -1).sum(axis=1)
        return np.vstack([values * weights, energies * weights, weights])

    def compare(self, probe: Array, enrolled: Sequence[Array], learned: Learned) -> Array:
        image = np.zeros((len(probe), *np.add(ON_FACE.shape, 2 * REACH)), np.float32)
        image[:, np.pad(ON_FACE, REACH)] = probe
        places = np.flatnonzero(np.pad(ON_FACE, REACH)) + (SHIFTS @ (image.shape[2], 1))[:, None]
        shifted = image.reshape(len(image), -1).take(places, axis=1)  # (planes, shifts, cells)
        others = np.stack(enrolled, axis=1).swapaxes(1, 2)  # (planes, cells, enrolled)

        products = (shifted[:-3] @ others[:-3]).reshape(2, CHANNELS, len(SHIFTS), -1).sum(axis=1)
        energies = np.sqrt((shifted[-3:-1] @ others[-1]) * (shifted[-1] @ others[-3:-1]))
        correlations = products / (energies + LEAST_ENERGY)
        merit = (
            correlations[0]
            + TINT_SAY * correlations[1]
            - STIFFNESS * (SHIFTS**2).sum(axis=1)[:, None]
        )
        # A soft maximum, so that no rounding makes the result jump to another shift.
        shares = np.exp((merit - merit.max(axis=0)) / SOFT)
        best = (correlations * shares).sum(axis=1) / shares.sum(axis=0)
        return np.where(energies[:, len(SHIFTS) // 2] > LEAST_ENERGY, 1 - best, np.nan).T
