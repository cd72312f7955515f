"""Those who left unnamed, and the worth of their looks: to come back gives no fresh chance."""

from dataclasses import dataclass, replace

import numpy as np

from face3dx.matching import FaceLike, Template
from face3dx.tracking.identity import compared, template_of

SAME_VISITOR = 2.0  # a score; a false match only makes a name harder to get
MOST_VISITORS, REMEMBERED = 32, 600.0  # the second in seconds


@dataclass(frozen=True, eq=False)
class _Visitor:
    template: Template
    spent: float
    left: float


class Visitors:
    def __init__(self) -> None:
        self._known: list[_Visitor] = []

    def __len__(self) -> int:
        return len(self._known)

    def remember(self, face: FaceLike, spent: float, now: float) -> None:
        template = template_of(face)
        visitor = _Visitor(replace(template), spent + self.claim(template), now)
        self._known = [*self._known, visitor][-MOST_VISITORS:]

    def claim(self, face: Template) -> float:
        """What was spent on this person, who is then forgotten here."""
        if not self._known:
            return 0.0
        same = compared(face, [one.template for one in self._known]).joint[0] >= SAME_VISITOR
        spent = sum(self._known[number].spent for number in np.flatnonzero(same))
        self._known = [self._known[number] for number in np.flatnonzero(~same)]
        return spent

    def forget_the_old(self, now: float) -> None:
        self._known = [visitor for visitor in self._known if now - visitor.left < REMEMBERED]
