"""Faces followed through a stream, with one decision for each."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, count
from numbers import Real
from time import monotonic

from face3dx.arrays import lengths_of
from face3dx.errors import InputError, NoFaceError
from face3dx.matching import Result
from face3dx.registration import Face
from face3dx.registration.detection import scale_of
from face3dx.registration.search import centre_of, is_one_head
from face3dx.scans import Scan, ScanLike, as_scan
from face3dx.threads import one_blas_thread
from face3dx.tracking.identity import template_of
from face3dx.tracking.inquiry import Inquiry
from face3dx.tracking.lookout import Lookout
from face3dx.tracking.track import Track
from face3dx.tracking.trail import Sighting, Trail
from face3dx.tracking.visitors import Visitors

# In seconds. By the clock a frame counts for at least the first, as a recording may be played fast.
FRAME, HIDDEN = 1 / 30, 2.0
INSTANT = 0.001  # frames that are closer have no true times
SEARCH_WHEN_IDLE, SEARCH_WHEN_BUSY = 0.05, 0.15  # between searches for new faces
PAUSE = 10.0  # between frames, after which the gallery is asked again
GAP = 0.25  # between frames, in which one person can take another's place
STRIDE, SPEED = 250.0, 1500.0  # how far a hidden head can be: in mm, and more for each second
MOST_TRACKS = 16


class Watcher:
    """Follows the faces in one camera's frames, and names them. `Gallery.watch` makes one.

    It is for one thread at a time.

    Parameters
    ----------
    identify : callable
        From a `Face` to a `Result`.
    """

    def __init__(self, identify: Callable[[Face], Result]) -> None:
        self._identify, self._ids = identify, count(1)
        self._lookout, self._visitors = Lookout(), Visitors()
        self._inquiries: list[Inquiry] = []
        self._time, self._now, self._searched = math.nan, 0.0, -math.inf

    @property
    def ids(self) -> set[int]:
        """Of the tracks in view, and of the hidden ones that may still come back."""
        return {one.id for one in self._inquiries}

    def update(self, frame: ScanLike, time: float | None = None) -> list[Track]:
        """Take the next frame.

        Parameters
        ----------
        frame : Scan or path
            In the camera's frame. Any number of frames may have been dropped before it.
        time : float, optional
            In seconds. By default the frame's own, or else the clock's.

        Returns
        -------
        list of Track
            One for each face in view, the nearest first.
        """
        scan = as_scan(frame)
        before, unbroken = self._now, self._advance(scan.time if time is None else time)
        with one_blas_thread():
            if self._now > before + PAUSE:
                self._end([*self._inquiries])
            last = [one for one in self._inquiries if one.last_seen == before]
            self._follow(last, scan, unbroken)
            lost_one = len(self._in_view()) < len(last)
            wait = SEARCH_WHEN_BUSY if last else SEARCH_WHEN_IDLE
            if lost_one or not unbroken or self._now >= self._searched + wait:
                self._search(scan)
            self._end([one for one in self._inquiries if self._now > one.last_seen + HIDDEN])
            self._visitors.forget_the_old(self._now)
            for one in self._in_view():
                one.advise()
                if one.result is None:
                    with suppress(NoFaceError):  # another model's average face may not fit it
                        self._look_at(one)
        return [one.track for one in self._in_view()]

    def _advance(self, time: float | None) -> bool:
        """Whether the stream goes on without a gap."""
        if time is not None and not (isinstance(time, Real) and math.isfinite(time)):
            raise InputError(f"time must be a number of seconds, not {time!r}")
        time, least = (monotonic(), FRAME) if time is None else (float(time), INSTANT)
        passed, self._time = time - self._time, time
        self._now += passed if passed > least else FRAME
        return 0 <= passed < GAP

    def _in_view(self) -> list[Inquiry]:
        seen = (one for one in self._inquiries if one.last_seen == self._now)
        return sorted(seen, key=lambda one: one.trail.seen.distance)

    def _hidden(self) -> list[Inquiry]:
        return [one for one in self._inquiries if one.last_seen < self._now]

    def _follow(self, inquiries: list[Inquiry], scan: Scan, unbroken: bool) -> None:
        before = {one: one.trail.seen for one in inquiries}
        followed = [one for one in inquiries if one.trail.follow(scan)]
        # Two on one head cannot both be right. The search sorts them out.
        confused = [
            one
            for pair in combinations(followed, 2)
            if is_one_head(*(one.trail.seen.pose for one in pair))
            for one in pair
        ]
        for one in inquiries:
            if (
                one in followed
                and one not in confused
                and one.stays(before[one], unbroken, self._now)
            ):
                one.seen_at(self._now)
            else:
                one.trail.seen = before[one]

    def _search(self, scan: Scan) -> None:
        self._searched, known = self._now, [one.trail.seen.pose for one in self._in_view()]
        expected = [one.trail.seen.pose for one in self._hidden()]
        for seen in self._lookout.new_faces(scan, known, expected, self._now):
            if one := self._hidden_at(seen):
                one.trail = Trail(seen)
                one.seen_at(self._now)
            elif len(self._in_view()) < MOST_TRACKS:
                self._inquiries.append(Inquiry(next(self._ids), seen, self._now, self._identify))
        self._end(sorted(self._inquiries, key=lambda one: -one.last_seen)[MOST_TRACKS:])

    def _hidden_at(self, seen: Sighting) -> Inquiry | None:
        """A lost track that this continues."""

        def reach(one: Inquiry) -> float:
            apart = lengths_of(centre_of(one.trail.seen.pose) - centre_of(seen.pose))
            furthest = STRIDE + SPEED * (self._now - one.last_seen)
            return float(apart) * scale_of(seen.pose) / furthest

        hidden = [one for one in self._hidden() if reach(one) < 1]
        hidden.sort(key=lambda one: (one.result is None, reach(one)))
        return next((one for one in hidden if one.is_in(seen, one.trail.seen)), None)

    def _look_at(self, one: Inquiry) -> None:
        if look := one.look(self._now):
            face, worth = look
            result = replace(self._identify(face), faces=len(self._in_view()))
            if result:  # only now does it matter whether they have had their chances before
                self._end([other for other in self._hidden() if not other.result])
                if self._visitors:
                    one.evidence.inherit(self._visitors.claim(template_of(face)))
            one.weigh(face, worth, result)

    def _end(self, inquiries: list[Inquiry]) -> None:
        for one in inquiries:
            self._inquiries.remove(one)
            if one.best and not one.result:
                self._visitors.remember(one.best, one.evidence.spent, self._now)
