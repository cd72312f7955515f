"""One false-match rate, shared out over any number of looks at one person.

Each look is an ordinary search. It is given a share before its scores are known, and the shares
never add up to 1 (alpha spending). A subject's evidence is the harmonic mean of the looks'
false-match chances, weighted by those shares, with what is unspent counted as no evidence (as in
`calibration.combined`). That only grows, so to test it after every look is to test it once.
"""

import math
from dataclasses import replace

from face3dx.matching import Result

HALF = 0.3  # the worth of the looks that get half of the rate; one by the finest sensor is worth 1
MOST_SUBJECTS = 64  # whose evidence is kept


class Evidence:
    def __init__(self) -> None:
        self.spent = 0.0  # the worth of all looks so far
        self._scores: dict[str, float] = {}

    def inherit(self, spent: float) -> None:
        """Start again after looks at the same person in other tracks, if there were any."""
        if spent:
            self.spent, self._scores = self.spent + spent, {}

    def add(self, look: Result, worth: float) -> Result | None:
        """The match, once there is enough for it.

        The look must be one by itself, so the name is of whoever is there now.
        """
        before, self.spent = self._share(), self.spent + worth
        share = self._share() - before
        for name, score in ((c.subject, c.score) for c in look.candidates if c.score is not None):
            odds = 10 ** self._scores.get(name, -math.inf) + share * 10 ** min(score, 300)
            self._scores[name] = math.log10(odds)
        best = sorted(self._scores, key=self._scores.__getitem__, reverse=True)
        self._scores = {name: self._scores[name] for name in best[:MOST_SUBJECTS]}
        if not look or look.subject != best[0] or self._scores[best[0]] < (look.threshold or 0):
            return None
        candidates = [replace(c, score=self._scores.get(c.subject)) for c in look.candidates]
        return replace(look, score=self._scores[best[0]], candidates=candidates)

    def _share(self) -> float:
        return self.spent / (self.spent + HALF)
