"""All that is known of one tracked person: when to look at them, and whether it is still them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from face3dx.errors import NoFaceError
from face3dx.matching import Decision, Result
from face3dx.matching.template import FINEST_SENSOR, precision
from face3dx.registration import Face
from face3dx.tracking.evidence import Evidence
from face3dx.tracking.identity import CERTAIN, OTHER, SAME, Identity
from face3dx.tracking.track import Hint, Track
from face3dx.tracking.trail import BARE, Sighting, Trail

NEAR, FACING = 1020.0, np.radians(30)  # a clear view is bare, and within these mm and radians
NEAR_MARGIN, FACING_MARGIN = 20.0, np.radians(4)
UNCLEAR_WORTH = 0.25  # of a look that is not
# While they walk up, better looks are to come, and the rate is saved for those.
WALKING, SMOOTHING, ARRIVED = 60.0, 0.2, 600.0  # mm a second; seconds; mm
EARLY_WORTH = 0.1
BETTER = 1.5  # the factor by which a view must improve for a look before its time
FIRST_WAIT, LONGEST_WAIT = 0.4, 4.0  # seconds between looks, which double while nothing improves
PATIENCE = 3  # clear looks like those before, after which there is no match
PLAIN_CHANGE = 4.0  # twice the least difference of two faces, squared
TOO_OFTEN = "The face matches, but too weakly after so many looks. Check who it is in another way."
RECHECK = 1.0  # seconds between checks that a decided track is still on its person


class Inquiry:
    def __init__(
        self, number: int, seen: Sighting, now: float, identify: Callable[[Face], Result]
    ) -> None:
        self.id, self.trail, self.last_seen = number, Trail(seen), now
        self._identify = identify
        self.evidence = Evidence()
        self.result: Result | None = None
        self.hint = Hint.HOLD_STILL
        self.best: Face | None = None  # of those looked at, or the one that decided
        self._identity: Identity | None = None  # made of that when it is needed
        self._covered, self._skin, self._view = False, 0.0, 0.0  # at the last look
        self._best_worth, self._repeats = 0.0, 0
        self._looked, self._wait = now, FIRST_WAIT
        self._distance, self._speed, self._view_on_arrival = seen.distance, 0.0, 0.0

    @property
    def track(self) -> Track:
        hint = self.hint if self.result is None else None
        return Track(self.id, tuple(self.trail.seen.position.tolist()), self.result, hint)

    def seen_at(self, now: float) -> None:
        passed, distance = now - self.last_seen, self.trail.seen.distance
        speed = (self._distance - distance) / passed
        self._speed = speed + (self._speed - speed) * np.exp(-passed / SMOOTHING)
        self._distance, self.last_seen = distance, now

    def advise(self) -> None:
        """A hint is withdrawn a little later than it is given, so that it does not flicker."""
        seen = self.trail.seen
        if seen.distance > NEAR - (self.hint is Hint.COME_CLOSER) * NEAR_MARGIN:
            self.hint = Hint.COME_CLOSER
        elif seen.angle > FACING - (self.hint is Hint.FACE_THE_CAMERA) * FACING_MARGIN:
            self.hint = Hint.FACE_THE_CAMERA
        else:
            self.hint = Hint.UNCOVER if self._covered else Hint.HOLD_STILL

    def look(self, now: float) -> tuple[Face, float] | None:
        """The face and its worth, if the view has improved or it is time for another look."""
        view, skin = _view_of(self.trail.seen), self.trail.seen.latest.judgement.skin
        early = self._speed > WALKING and self._distance > ARRIVED
        arrived = not early and view > BETTER * self._view_on_arrival
        uncovered = self._covered and skin > self._skin + BARE / 2
        improved = view > BETTER * self._view or arrived or uncovered
        if not (improved or now >= self._looked + self._wait):
            return None
        self._view, self._skin, self._looked = view, skin, now
        self._view_on_arrival = view if arrived else self._view_on_arrival
        self._wait = FIRST_WAIT if improved else min(2 * self._wait, LONGEST_WAIT)
        if improved and self.hint is Hint.COME_CLOSER:  # they are doing so
            return None
        if (face := self.trail.seen.face(FINEST_SENSOR[1])) is None:
            return None
        self._covered = face.covered > BARE
        self.advise()
        clear = self.hint is Hint.HOLD_STILL
        self._repeats = self._repeats + 1 if clear and not improved else 0
        worth = _worth(face) * (1 if clear else UNCLEAR_WORTH)
        if worth >= self._best_worth:
            self.best, self._best_worth, self._identity = face, worth, None
        return face, worth * (EARLY_WORTH if early else 1)

    def weigh(self, face: Face, worth: float, look: Result) -> None:
        self.result = self.evidence.add(look, worth)
        if self.result is None and self._repeats >= PATIENCE:
            unsettled = replace(look, decision=Decision.UNDECIDED, subject=None, reason=TOO_OFTEN)
            self.result = unsettled if look else look
        if self.result is not None:
            self.best, self._identity = face, None

    def stays(self, before: Sighting, unbroken: bool, now: float) -> bool:
        """Whether the trail's last step was on the same person. It is checked only if need be."""
        seen = self.trail.seen
        if self.result is None:  # noise can pass for a change, and no name is at stake
            plain = self.trail.change > PLAIN_CHANGE and seen.distance < NEAR
            return not plain or self.is_in(seen, before)
        if self.trail.changed or not unbroken:
            return self.is_in(seen, before)
        if now < self._looked + RECHECK or seen.angle > FACING:
            return True
        self._looked = now
        return not self._score(seen, None) < OTHER

    def is_in(self, seen: Sighting, before: Sighting) -> bool:
        """After a break. A decision goes on only with proof, and the rest unless disproved."""
        self._wait, score = FIRST_WAIT, self._score(seen, before)
        if self.result is None:
            return not score < OTHER
        if self.result and SAME <= score < CERTAIN:  # a look-alike must earn the name himself
            face = seen.face(FINEST_SENSOR[1])
            with suppress(NoFaceError):
                return face is not None and self._identify(face).subject == self.result.subject
            return False
        return score >= SAME

    def _score(self, seen: Sighting, before: Sighting | None) -> float:
        if self.best is None:
            return np.nan
        self._identity = self._identity or Identity(self.best)
        return self._identity.score(seen, before)


def _view_of(seen: Sighting) -> float:
    """In proportion to the pixels on the bare features."""
    return seen.latest.judgement.skin * max(seen.sight[2], 0.1) / max(seen.distance, 1) ** 2


def _worth(face: Face) -> float:
    sensor = np.maximum((face.noise, face.spacing), FINEST_SENSOR)
    return float(precision(sensor) / precision(FINEST_SENSOR))
