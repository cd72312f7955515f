"""Noticing new faces in a stream, without searching the same furniture in every frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.errors import log
from face3dx.geometry import voxel_means
from face3dx.registration.heads import CELL, head_centres
from face3dx.registration.sampling import overview
from face3dx.registration.search import FEW_ROUNDS, beyond_life_size, face_near, outside
from face3dx.scans import DepthScan, Scan, likely_units, millimetres_in
from face3dx.scans.scan import FURTHEST_WALL, NEAREST_FACE, out_of_range
from face3dx.tracking.trail import Sighting

ANGLE = CELL / 2000  # radians between the pixels that show where heads are, to beyond 2 m
MOVED = 100.0  # mm, beyond which a round thing is another one
WAIT = 0.8  # seconds until it is searched again, as it may be a head that has turned round
MOST_SEARCHES = 6  # in a frame


@dataclass(frozen=True, eq=False)
class _Faceless:
    centre: Array
    until: float


class Lookout:
    def __init__(self) -> None:
        self._faceless: list[_Faceless] = []
        self._warned = False

    def new_faces(
        self, scan: Scan, known: Sequence[Array], expected: Sequence[Array], now: float
    ) -> Iterator[Sighting]:
        """Those of life size whose poses are not `known`, the nearest first.

        A head where a face is `expected` is searched each time.
        """
        points, taken = overview(scan, ANGLE), list(known)
        if not self._warned and isinstance(scan, DepthScan) and len(points):
            self._check_scale(scan, float(np.median(points[:, 2])))
        for unit in map(millimetres_in, [scan.unit] if scan.unit else likely_units(points)[:1]):
            centres = head_centres(unit * outside(taken, voxel_means(points, CELL / unit)))
            earlier, self._faceless, searches = self._faceless, [], 0
            for centre in sorted(centres, key=np.linalg.norm):
                same = next((f for f in earlier if lengths_of(f.centre - centre) < MOVED), None)
                if same and now < same.until and len(outside(expected, centre[None] / unit)):
                    self._faceless.append(same)
                elif (searches := searches + 1) <= MOST_SEARCHES:
                    found = face_near(scan, centre / unit, unit, taken, FEW_ROUNDS)
                    if found and found.odds >= 0 and beyond_life_size(found, unit) == 1:
                        taken.append(found.pose)
                        yield Sighting.of(scan, found, unit)
                    else:
                        self._faceless.append(_Faceless(centre, now + WAIT))

    def _check_scale(self, scan: DepthScan, distance: float) -> None:
        """A stream must not stop at a hand on the lens, but a wrong scale finds nobody, ever."""
        if not NEAREST_FACE < distance < FURTHEST_WALL:
            log.warning("%s", out_of_range(scan.intrinsics.depth_scale or 1, distance))
            self._warned = True
