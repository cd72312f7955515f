"""Telling whether a face is one that was seen a moment ago. No gallery has a part in it."""

from collections.abc import Sequence

import numpy as np

from face3dx.arrays import Array
from face3dx.matching import FaceLike, Matcher, Matches, Model, Template
from face3dx.matching.decisions import attempt
from face3dx.matching.template import FINEST_SENSOR
from face3dx.tracking.trail import Sighting

SAME, OTHER = 3.0, 1.0  # the score that proves it, and that below which it is disproved
CERTAIN = 12.0  # which frames of one moment reach, and look-alikes do not
MOST_REFERENCES = 3


def template_of(face: FaceLike) -> Template:
    return Matcher(Model.blank()).extract(face)


def compared(face: Template, others: Sequence[Template]) -> Matches:
    matcher = Matcher(Model.blank())
    enrolled = matcher.enrol(others, np.arange(len(others)))
    return attempt(matcher, [face], enrolled, exhaustive=True)


def likeness(face: Template, others: Sequence[Template]) -> Array:
    """The score against each; NaN where they share too little.

    A veto withholds the proof but disproves nothing, as noise alone can cause it.
    """
    matches = compared(face, others)
    return np.maximum(matches.scores, np.minimum(matches.joint, OTHER))[0]


class Identity:
    """One person: the face that they are known by, and the latest that were proved to be it."""

    def __init__(self, face: FaceLike) -> None:
        self._references = [template_of(face)]

    def score(self, seen: Sighting, before: Sighting | None = None) -> float:
        """That this is them; NaN if there is no telling.

        Where they have turned away from every reference, the sighting `before` may settle it.
        """
        if (template := _template_in(seen)) is None:
            return np.nan
        score = np.fmax.reduce(likeness(template, self._references))
        if score >= CERTAIN:
            self._references[1:] = [*self._references[1:], template][1 - MOST_REFERENCES :]
        elif before and not score < OTHER and (earlier := _template_in(before)):
            score = np.fmax(score, likeness(template, [earlier])[0])
        return float(score)


def _template_in(seen: Sighting) -> Template | None:
    return template_of(face) if (face := seen.face(FINEST_SENSOR[1])) else None
