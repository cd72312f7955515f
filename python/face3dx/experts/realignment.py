"""The second stage for shape: align the probe and each candidate, and compare what both saw."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import cast

import numpy as np

from face3dx.arrays import Array
from face3dx.experts.pairwise import Learned, PairwiseExpert, in_order_of_content
from face3dx.registration import Face
from face3dx.representations.unrolled import (
    CELLS,
    CHART,
    COARSE,
    ON_FACE,
    WEIGHT,
    pack,
    surfels,
    unpack,
)
from face3dx.representations.variations import beyond_modes, modes_of_variation, simulated_modes

SCALES = (10, 6, 4, 3, 2)  # mm, of the robust alignment steps
# Where two surfaces half agree: in millimetres; in radians, at 1 mm of noise; in units of noise.
GAP, TURN, DETAIL = 1.8, 0.135, 0.85
LEAST_NOISE = 0.3  # mm; even clean scans of one person differ
BACKWARDS = 2  # the say of a driver of the enrolled scan, of which there is one in four cells
FEWEST_CELLS = 60  # less shared surface than this counts as disagreement

MOST_PAIRS = 500  # of scans of one person, which teach the modes of variation
CELLS_PER_ERROR = 100  # what the modes leave is smooth, so neighbouring cells say the same


class _Surface:
    def __init__(self, description: Array) -> None:
        self.chart, self.noise = unpack(description)
        cells = self.chart.reshape(-1, 8).take(CELLS, axis=0)
        self.seen = cells[:, WEIGHT] > 0
        self.cells = cells.compress(self.seen, axis=0)
        self.drivers = cells.compress(self.seen & COARSE, axis=0)  # of an alignment

    def laid_on(self, other: "_Surface") -> tuple[Array, Array]:
        """Gaps, turns and weights, for the cells that this one has; and the way back."""
        return CHART.overlay(self.drivers, self.cells, other.chart, SCALES)

    def laid_back_on(self, other: "_Surface", way_back: Array) -> Array:
        """The same for the drivers alone, which from there need only the last step."""
        return CHART.overlay(self.drivers, self.drivers, other.chart, SCALES[-1:], way_back)[0]


@dataclass(frozen=True)
class Realignment(PairwiseExpert):
    """How much of the shared surface fails to agree: in place (GAP), in slope (SLOPE), and in what
    is left of the gap once the ways in which one person's scans differ are taken off (DETAIL).

    Each cell's say is bounded, so that an expression or a hand spoils only its own part.
    """

    gap: float = 1.0
    slope: float = 1.0
    detail: float = 1.0

    @property
    def weights(self) -> Mapping[str, float]:
        return {"ICP-GAP": self.gap, "ICP-SLOPE": self.slope, "ICP-DETAIL": self.detail}

    def describe(self, face: Face) -> Array:
        return pack(surfels(face), face.noise)

    def prepare(self, description: Array) -> _Surface:
        return _Surface(description)

    def fit(self, read: Callable[[int], Array | None], labels: Array) -> Learned:
        """The main modes of the gaps between scans of one person, each scaled by its deviation."""
        rows = []
        for first, second in islice(_pairs_of_one_person(read, labels), MOST_PAIRS):
            surface, image = _Surface(first), np.zeros(ON_FACE.shape, np.float32)
            gaps = surface.laid_on(_Surface(second))[0][0]
            image.flat[CELLS[surface.seen]] = gaps
            rows += [image[ON_FACE], image[:, ::-1][ON_FACE]]
        return {"modes": modes_of_variation(rows)} if rows else {}

    def compare(self, probe: _Surface, enrolled: Sequence[_Surface], learned: Learned) -> Array:
        # One scale for all, or a noisy scan would be forgiven more and so resemble everyone.
        noise = max(LEAST_NOISE, probe.noise, median(other.noise for other in enrolled))
        overlays, ways_back = zip(*map(probe.laid_on, enrolled), strict=True)
        gaps, _, weights = forwards = np.stack(overlays, axis=1)
        backwards = [
            _agreement(other.laid_back_on(probe, way_back), noise)
            for other, way_back in zip(enrolled, ways_back, strict=True)
        ]
        sums = _agreement(forwards, noise) + BACKWARDS * np.array(backwards)
        distances = 1 - sums[:, :2] / np.maximum(sums[:, 2:], FEWEST_CELLS)

        modes = learned["modes"] if learned else simulated_modes()
        ridge = CELLS_PER_ERROR * max(LEAST_NOISE, probe.noise) ** 2
        left = beyond_modes(gaps, modes.compress(probe.seen, axis=1), ridge) / (DETAIL * noise)
        agreed, shared = (weights / (1 + left**2)).sum(axis=1), weights.sum(axis=1)
        return np.column_stack([distances, 1 - agreed / np.maximum(shared, FEWEST_CELLS)])


def _agreement(overlay: Array, noise: float) -> Array:
    """Weighted sums of agreement in place, of agreement in slope, and of the weights."""
    gaps, turns, weights = overlay
    turn = TURN * noise**0.5
    terms = weights / (1 + (gaps / GAP) ** 2), weights / (1 + turns / turn**2), weights
    return np.stack([term.sum(axis=-1) for term in terms], axis=-1)


def _pairs_of_one_person(
    read: Callable[[int], Array | None], labels: Array
) -> Iterator[tuple[Array, Array]]:
    """Each scan with the next of the same person, in an order that depends on the faces alone."""
    scans = in_order_of_content(read, np.flatnonzero(np.bincount(labels)[labels] > 1))
    last: dict[int, int] = {}
    for scan in scans:
        if labels[scan] in last:
            yield cast(tuple[Array, Array], (read(last[labels[scan]]), read(scan)))
        last[labels[scan]] = scan
