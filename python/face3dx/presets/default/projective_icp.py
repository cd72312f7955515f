"""The second stage for shape: align two faces to each other, and compare what both saw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import ClassVar

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.experts.pairwise import Learned, PairwiseExpert
from face3dx.presets.default.chart import (
    CHART,
    SAMPLES,
    above_typical,
    pack,
    unpack,
)
from face3dx.presets.default.expression import at_rest
from face3dx.presets.default.reference import reference_face
from face3dx.presets.default.variation import learned_modes, subspace_residual
from face3dx.registration import Face

ICP_SCALES = (10, 6, 4, 3, 2)  # mm, of the robust kernel at each step
# Scales of the Cauchy weights: in millimetres; in radians, at 1 mm of noise; in units of noise.
RESIDUAL, NORMAL_DIFFERENCE, DETAIL = 1.8, 0.2, 0.85
RIDGE = 15  # in squared noise; neighbouring samples err together
LEAST_NOISE = 0.3  # mm; even clean scans of one person differ
NOSE = np.exp(-((lengths_of(CHART.places - (0, 12)).take(SAMPLES) / 35) ** 2)).astype(np.float32)
SKETCH_STEP = 0.2  # mm

# Before the packed surfels: the noise, the line of sight, and the comparison with the reference.
NOISE, SIGHT, REFERENCE, HEADER = 0, slice(1, 4), slice(4, 9), 9

# A gallery learns again at each enrolment, from nearly the same pairs. Some hundreds of a scan's
# values tell it from any other.
KEY_STRIDE = 32
_last_differences: dict[bytes, Array] = {}


class _Surface:
    def __init__(self, description: Array) -> None:
        self.header, self.chart = (
            description[:HEADER].astype(np.float32),
            unpack(description[HEADER:]),
        )
        self.samples = self.chart.reshape(-1, 8).take(SAMPLES, axis=0).T.copy()


@dataclass(frozen=True)
class ProjectiveIcp(PairwiseExpert):
    """How much of the shared surface disagrees: in place (GAP), in slope (SLOPE, and NOSE about
    the nose), and in the robust subspace residual under the variation model (DETAIL).

    Cauchy weights bound each sample's part, so that an expression or a hand spoils only its own.
    """

    qualities: ClassVar = (
        "overlap",
        "view",
        "noise",
        "reference slope",
        "reference detail",
        "coverage",
    )

    @property
    def weights(self) -> Mapping[str, float]:
        return dict.fromkeys(("ICP-GAP", "ICP-SLOPE", "ICP-NOSE", "ICP-DETAIL"), 1.0)

    def describe(self, face: Face) -> Array:
        description = _described(face)
        description[REFERENCE] = _distances(_Surface(description), [_reference()], None)[0]
        return description

    def prepare(self, description: Array) -> _Surface:
        return _Surface(description)

    def fit(self, read: Callable[[int], Array | None], labels: Array) -> Learned:
        """The variation model, from each scan and the next of the same person."""
        differences, last = [], _last_differences.copy()
        _last_differences.clear()
        for one, other in pairwise(np.argsort(labels, kind="stable")):
            if labels[one] == labels[other]:
                pair = np.asarray(read(one)), np.asarray(read(other))
                if (key := b"".join(scan[::KEY_STRIDE].tobytes() for scan in pair)) not in last:
                    last[key] = _aligned([(_Surface(pair[0]), _Surface(pair[1]))])[0, 0]
                differences.append(_last_differences.setdefault(key, last[key]))
        return {"modes": learned_modes(np.array(differences))} if differences else {}

    def compare(self, probe: _Surface, enrolled: Sequence[_Surface], learned: Learned) -> Array:
        headers = np.array([other.header for other in enrolled])
        references = (
            np.log(probe.header[REFERENCE] + 1e-3) + np.log(headers[:, REFERENCE] + 1e-3)
        ) / 2
        return np.column_stack(
            [
                _distances(probe, enrolled, learned.get("modes")),
                lengths_of(headers[:, SIGHT] - probe.header[SIGHT]),
                np.log(headers[:, NOISE] * probe.header[NOISE]) / 2,
                references[:, [1, 3, 4]],
            ]
        )

    def sketch(self, description: Array) -> Array:
        heights = above_typical(unpack(description[HEADER:]))[0].take(SAMPLES)
        steps = np.rint(heights / SKETCH_STEP).clip(-127, 127)
        return np.where(steps == 0, heights != 0, steps).astype(np.int8)  # 0 still means not seen

    def compare_sketches(self, probe: Array, enrolled: Array, learned: Learned) -> Array:
        """As DETAIL, with the modes of pose in the place of ICP."""
        shared = (probe != 0) & (enrolled != 0)
        differences = (np.subtract(enrolled, probe, dtype=np.float32) + 1e-3) * shared * SKETCH_STEP
        residual = subspace_residual(differences, learned.get("modes"))
        return _disagreement((residual / (2 * SKETCH_STEP)) ** 2, shared)


def _described(face: Face) -> Array:
    sight = face.line_of_sight if face.line_of_sight.any() else (0, 0, 1)
    header = [max(face.noise, LEAST_NOISE), *sight, *np.zeros(HEADER - SIGHT.stop)]
    return np.concatenate([header, pack(at_rest(face))], dtype=np.float16)


@cache
def _reference() -> _Surface:
    return _Surface(_described(reference_face()))


def _aligned(pairs: Sequence[tuple[_Surface, _Surface]]) -> Array:
    """(3, pairs, samples): point-to-plane residuals, squared normal differences and weights."""
    return CHART.icp([(one.samples, other.chart) for one, other in pairs], ICP_SCALES).swapaxes(
        0, 1
    )


def _distances(probe: _Surface, enrolled: Sequence[_Surface], modes: Array | None) -> Array:
    """The four distances and the overlap. Both directions count, so they are symmetric."""
    aligned = _aligned([(probe, e) for e in enrolled] + [(e, probe) for e in enrolled])
    residuals, normals, weights = aligned
    noises = np.array([[e.header[NOISE]] for e in enrolled] * 2)
    variance = (probe.header[NOISE] ** 2 + noises**2) / 2
    detail = subspace_residual(residuals, modes, RIDGE * variance[:, 0])
    slopes = normals / (NORMAL_DIFFERENCE**2 * variance**0.5)
    return np.column_stack(
        [
            _disagreement((residuals / RESIDUAL) ** 2, weights, 2),
            _disagreement(slopes, weights, 2),
            _disagreement(slopes, weights * NOSE, 2),
            _disagreement(detail**2 / (DETAIL**2 * variance), weights, 2),
            (weights > 0).sum(axis=1, dtype=np.int32).reshape(2, -1).mean(axis=0) / len(SAMPLES),
        ]
    )


def _disagreement(squares: Array, weights: Array, directions: int = 1) -> Array:
    """From 0 to 1, over (directions × faces, samples). With nothing shared it is 1."""
    sums = np.array([np.vecdot(weights, 1 / (1 + squares)), weights.sum(axis=1)])
    agreeing, shared = sums.reshape(2, directions, -1).sum(axis=1)
    return 1 - agreeing / (shared + 1)
