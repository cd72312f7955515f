"""The second stage for texture: the directions of edges, at the shift where they agree best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from face3dx.arrays import Array
from face3dx.experts.pairwise import Learned, PairwiseExpert
from face3dx.presets.default.chart import ON_FACE
from face3dx.presets.default.reference import reference_face
from face3dx.presets.default.texture import edges
from face3dx.registration import Face

SEARCH_RANGE = 3  # cells; a noisy surface, or a colour camera beside the sensor, misplaces texture
SHIFT_COST = 0.003  # in correlation, for each squared cell
TEMPERATURE = 0.01  # of the softmax over the shifts
TINT_WEIGHT = 0.6  # in choosing the shift
LEAST_ENERGY = 3.0  # less than this is no texture, such as the tint of a grey one

CHANNELS = 4  # of each of the two kinds
SHIFTS = np.argwhere(np.ones((2 * SEARCH_RANGE + 1,) * 2)) - SEARCH_RANGE

Prepared = tuple[Array, float]  # planes, and the log distance to the reference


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
        reference = _distances(_shifted_reference(), [_weighted(planes)])[0, 0]
        return np.append(np.float16(np.log(reference)), planes)

    def prepare(self, description: Array) -> Prepared:
        return _weighted(description[1:].reshape(2 * CHANNELS + 1, -1)), float(description[0])

    def compare(self, probe: Prepared, enrolled: Sequence[Prepared], learned: Learned) -> Array:
        planes, references = zip(*enrolled, strict=True)
        return np.c_[_distances(_shifted(probe[0]), planes), np.add(references, probe[1]) / 2]


def _weighted(planes: Array) -> Array:
    """The weighted channels, their two weighted energies, and the weight."""
    values, weights = planes[:-1].astype(np.float32), planes[-1:].astype(np.float32)
    energies = (values**2).reshape(2, CHANNELS, -1).sum(axis=1)
    return np.vstack([values * weights, energies * weights, weights])


def _shifted(planes: Array) -> Array:
    """(planes, shifts, cells)"""
    on_face = np.pad(ON_FACE, SEARCH_RANGE)
    image = np.zeros((len(planes), on_face.size), np.float32)
    image[:, on_face.ravel()] = planes
    return image.take(np.flatnonzero(on_face) + (SHIFTS @ (on_face.shape[1], 1))[:, None], axis=1)


@cache
def _shifted_reference() -> Array:
    return _shifted(_weighted(np.asarray(edges(reference_face()))[:, ON_FACE]))


def _distances(shifted: Array, enrolled: Sequence[Array]) -> Array:
    others = np.stack(enrolled, axis=1).swapaxes(1, 2)  # (planes, cells, enrolled)
    products = (shifted[:-3] @ others[:-3]).reshape(2, CHANNELS, len(SHIFTS), -1).sum(axis=1)
    energies = np.sqrt((shifted[-3:-1] @ others[-1]) * (shifted[-1] @ others[-3:-1]))
    correlations = products / (energies + LEAST_ENERGY)
    scores = (
        correlations[0]
        + TINT_WEIGHT * correlations[1]
        - SHIFT_COST * (SHIFTS**2).sum(axis=1)[:, None]
    )
    # A softmax, so that no rounding makes the result jump to another shift.
    shares = np.exp((scores - scores.max(axis=0)) / TEMPERATURE)
    best = (correlations * shares).sum(axis=1) / shares.sum(axis=0)
    distances = np.where(energies[:, len(SHIFTS) // 2] > LEAST_ENERGY, 1 - best, np.nan)
    return np.c_[distances.T, np.log(1 - correlations[0].mean(axis=0))]
