"""From scores to a decision at a false-match rate."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.display import Block, Displayed, Line, Listing
from face3dx.errors import Face3dxError, InputError, NoFaceError, RefusedError, log
from face3dx.fusion import Calibration, after_shortlist
from face3dx.fusion.calibration import combined, lowest_rate, threshold
from face3dx.matching.enrolled import Enrolled
from face3dx.matching.matcher import Matcher, Matches
from face3dx.matching.template import FaceLike, Template, precision
from face3dx.rates import percent, too_few
from face3dx.scans import as_sources
from face3dx.threads import batches, in_threads

Probe = FaceLike | Iterable[FaceLike]  # one scan, or several frames of one attempt

PLAUSIBLE = 0.05  # a scan must fit its own subject as well as only this share of strangers would
CLEAR_MARGIN = 0.3  # of the best score over the next, where both would match: a factor of two
MOST_FRAMES, FRAMES_AT_ONCE = 1000, 16


class Decision(StrEnum):
    """ "match", "no match" or "undecided". It is a string that is true only for a match."""

    MATCH = "match"
    NO_MATCH = "no match"
    UNDECIDED = "undecided"

    def __bool__(self) -> bool:
        return self is Decision.MATCH


@dataclass(frozen=True)
class Candidate:
    """An enrolled person whom a probe might be.

    Attributes
    ----------
    subject : str
    score : float or None
        None if the scans share too little surface, or were not compared in full.
    scan : int
        The id of the subject's scan that is most like the probe.
    """

    subject: str
    score: float | None
    scan: int


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    """The answer of `compare`, `identify` and `verify`. It is true only for a match.

    Attributes
    ----------
    decision : Decision
    subject : str or None
        None unless it is a match with an enrolled subject.
    score : float or None
        Of the first candidate. One stranger in 10 to this power is expected to reach it.
    threshold : float or None
        The score that a match needs; None if the rate is below `lowest_rate`.
    false_match_rate : float
        That was asked for.
    lowest_rate : float
        The lowest that the data support.
    reason : str
        For being undecided, vetoed or without a score, and what would settle it.
    candidates : list of Candidate
        The best first.
    experts : list of str
        Those that compared the probe with the first candidate.
    faces : int
        In view in the probe; of several frames, in the one with the most.
    position : list of float or None
        Of the face that was judged, in that scan's frame and unit.
    """

    decision: Decision
    subject: str | None
    score: float | None
    threshold: float | None
    false_match_rate: float
    lowest_rate: float
    reason: str = ""
    candidates: list[Candidate] = field(default_factory=list)
    experts: list[str] = field(default_factory=list)
    faces: int = 1
    position: list[float] | None = None

    def __bool__(self) -> bool:
        return bool(self.decision)

    def about(self, frames: Sequence[Template]) -> Result:
        frame = max(reversed(frames), key=lambda frame: frame.faces)
        return replace(self, faces=frame.faces, position=frame.position)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def summary(self) -> list[Block]:
        title = self.decision + (f": {self.subject}" if self.subject else "")
        blocks: list[Block] = [Line(title, "title"), *map(Line, filter(None, [self.reason]))]
        if self.faces > 1:
            place = ", ".join(f"{value:.4g}" for value in self.position or ())
            blocks.append(Line(f"Of {self.faces} faces in view, this is the one at ({place})."))
        if self.candidates:
            rows = [
                (c.subject, "" if c.score is None else f"{c.score:.2f}", c.scan)
                for c in self.candidates
            ]
            blocks.append(Listing(["Candidate", "Score", "Scan"], rows))
        elif self.score is not None:
            blocks.append(Line(f"The score is {self.score:.2f}."))
        if self.experts:
            blocks.append(Line(f"Experts: {', '.join(self.experts)}."))
        if self.threshold is not None:
            rate, lowest = percent(self.false_match_rate), percent(self.lowest_rate)
            needs = f"A match needs {self.threshold:.2f} at a false-match rate of {rate}."
            blocks.append(Line(f"{needs} The data support down to {lowest}."))
        return blocks


def frames_of(probe: Probe, matcher: Matcher, n_jobs: int | None) -> list[Template]:
    """Those that have a face of life size, of which there must be one."""

    def extract(source: FaceLike) -> Template | Face3dxError:
        try:
            return matcher.extract(source)
        except (NoFaceError, RefusedError) as error:
            return error

    sources = as_frames(probe)
    results = list(in_threads(extract, sources, n_jobs if len(sources) > 1 else 1))
    failures = [result for result in results if isinstance(result, Face3dxError)]
    if len(failures) == len(results):
        raise failures[0]
    for failure in failures:
        log.warning("%s", failure)
    return [result for result in results if isinstance(result, Template)]


def as_frames(probe: Any) -> list[FaceLike]:
    several = isinstance(probe, Iterable) and not isinstance(probe, str | np.ndarray)
    sources = as_sources(probe if several else [probe])
    if not 0 < len(sources) <= MOST_FRAMES:
        raise InputError(f"an attempt has 1 to {MOST_FRAMES} frames, not {len(sources)}")
    return sources


def attempt(
    matcher: Matcher,
    frames: Sequence[Template],
    enrolled: Enrolled,
    allowed: Array | bool = True,
    exhaustive: bool = False,
) -> Matches:
    """Frames of one person as one probe. Each counts by its precision."""
    parts = (
        matcher.match([replace(f) for f in some], enrolled, allowed, exhaustive=exhaustive)
        for some in batches(frames, FRAMES_AT_ONCE)
    )
    each = Matches.joined([replace(part, measures={}) for part in parts])
    precisions = precision([frame.sensor for frame in frames])
    joint, shape = (
        combined(scores.T, precisions, np.zeros(len(frames), int)).T
        for scores in (each.joint, each.shape)
    )
    fused = np.average(each.fused, 0, precisions, keepdims=True)
    if isinstance(matcher.model.preset.fusion, Calibration):
        fused = after_shortlist(-joint, fused)
    experts = {name: np.fmin.reduce(d, keepdims=True) for name, d in each.experts.items()}
    return Matches(fused, each.by_scan.min(axis=0, keepdims=True), joint, shape, experts)


def accepted(fused: Array, scores: Array, needed: Array | float) -> tuple[Array, Array]:
    """Whether each probe's first candidate scores enough; and whether another is as good."""
    first = np.arange(fused.shape[1]) == fused.argmin(axis=1)[:, None]
    best, rival = (
        np.fmax.reduce(scores, 1, where=which, initial=-np.inf) for which in (first, ~first)
    )
    return best >= needed, rival >= np.maximum(needed, best - CLEAR_MARGIN)


def decide(matches: Matches, people: int, rate: float, calibration: Calibration) -> Result:
    """On one attempt among so many people. It names nobody: that is for whoever knows the names."""
    needed, lowest = float(threshold(rate, people)), lowest_rate(calibration.pairs)
    first, scan = matches.fused.argmin(), matches.by_scan.argmin()
    score = known_score(matches.scores[0, first])
    used = [name for name, distances in matches.experts.items() if np.isfinite(distances[0, scan])]
    if lowest > rate:
        reason = too_few(rate, lowest)
        return Result(Decision.UNDECIDED, None, score, None, rate, lowest, reason, experts=used)
    (passes,), (rivalled,) = accepted(matches.fused, matches.scores, needed)
    decision, reason = Decision.MATCH if passes else Decision.NO_MATCH, ""
    if score is None:
        reason = "The scans share too little of the face. Face the sensor more squarely."
    elif passes and rivalled:
        decision = Decision.UNDECIDED
        reason = "Two people match about equally well. Verify the one who is claimed."
    elif not passes and matches.joint[0, first] >= needed:
        reason = (
            "The colours match, but the shape does not. Try again from the front, with a calm face."
            " A picture worn as a mask does this too, and so does a scan with a wrong scale."
        )
    return Result(decision, None, score, needed, rate, lowest, reason, experts=used)


def known_score(score: float) -> float | None:
    return float(score) if np.isfinite(score) else None
