"""The second stage for texture: the directions of edges, at the shift where they agree best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from face3dx.arrays import Array
from face3dx.experts.pairwise import Learned, PairwiseExpert
from face3dx.geometry.correlation import SHIFTS, FixedPointImages
from face3dx.presets.default.chart import ON_FACE
from face3dx.presets.default.reference import reference_face
from face3dx.presets.default.texture import edges
from face3dx.registration import Face

# Shifts are tried, as a noisy surface, or a colour camera beside the sensor, misplaces texture.
SHIFT_COST = 0.003  # in correlation, for each squared cell
TEMPERATURE = 0.01  # of the softmax over the shifts
TINT_WEIGHT = 0.6  # in choosing the shift
LEAST_ENERGY = 3.0  # less than this is no texture, such as the tint of a grey one

CHANNELS = 4  # of each of the two kinds
ENERGIES, WEIGHT = (2 * CHANNELS, 2 * CHANNELS + 1), 2 * CHANNELS + 2  # the planes after those
# Like channels; then the probe's energies where the other was seen, and the other's.
PAIRED = [
    *((channel, channel) for channel in range(2 * CHANNELS)),
    *((energy, WEIGHT) for energy in ENERGIES),
    *((WEIGHT, energy) for energy in ENERGIES),
]
CELL_NUMBERS = (ON_FACE.cumsum().reshape(ON_FACE.shape) * ON_FACE)[ON_FACE.any(axis=1)]  # from 1

Prepared = tuple[FixedPointImages, float]  # planes, and the log distance to the reference


@dataclass(frozen=True)
class EdgeCorrelation(PairwiseExpert):
    """One less the normalised cross-correlation of edges in brightness (EDGES) and colour (TINT).

    The quality "sidelobe" is the same over all shifts: the broad likeness that any two faces have.
    """

    qualities: ClassVar = ("sidelobe", "reference edges")

    @property
    def weights(self) -> Mapping[str, float]:
        return {"TEX-EDGES": 1.0, "TEX-TINT": 1.0}

    def describe(self, face: Face) -> Array | None:
        if (planes := edges(face)) is None:
            return None
        planes = planes[:, ON_FACE].astype(np.float16)
        reference = _distances(_reference(), [_weighted(planes)])[0, 0]
        return np.append(np.float16(np.log(reference)), planes)

    def prepare(self, description: Array) -> Prepared:
        return _weighted(description[1:].reshape(2 * CHANNELS + 1, -1)), float(description[0])

    def compare(self, probe: Prepared, enrolled: Sequence[Prepared], learned: Learned) -> Array:
        planes, references = zip(*enrolled, strict=True)
        return np.c_[_distances(probe[0], planes), np.add(references, probe[1]) / 2]


def _weighted(planes: Array) -> FixedPointImages:
    """The weighted channels, their two weighted energies, and the weight."""
    values, weights = planes[:-1].astype(np.float32), planes[-1:].astype(np.float32)
    energies = (values**2).reshape(2, CHANNELS, -1).sum(axis=1)
    cells = np.zeros((WEIGHT + 1, values.shape[1] + 1), np.float32)
    cells[:, 1:] = np.vstack([values * weights, energies * weights, weights])
    return FixedPointImages(cells.take(CELL_NUMBERS, axis=1))


@cache
def _reference() -> FixedPointImages:
    return _weighted(np.asarray(edges(reference_face()))[:, ON_FACE])


def _distances(probe: FixedPointImages, enrolled: Sequence[FixedPointImages]) -> Array:
    sums = probe.correlate(enrolled, PAIRED)
    products = sums[:-4].reshape(2, CHANNELS, len(enrolled), -1).sum(axis=1)
    energies = np.sqrt(sums[-4:-2] * sums[-2:])
    correlations = products / (energies + LEAST_ENERGY)
    scores = correlations[0] + TINT_WEIGHT * correlations[1] - SHIFT_COST * (SHIFTS**2).sum(axis=1)
    # A softmax, so that no rounding makes the result jump to another shift.
    shares = np.exp((scores - scores.max(axis=1, keepdims=True)) / TEMPERATURE)
    best = (correlations * shares).sum(axis=2) / shares.sum(axis=1)
    distances = np.where(energies[..., len(SHIFTS) // 2] > LEAST_ENERGY, 1 - best, np.nan)
    return np.c_[distances.T, np.log(1 - correlations[0].mean(axis=1))]
