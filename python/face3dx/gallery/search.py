"""Searching the enrolled people, and naming what was found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from face3dx.gallery.view import View
from face3dx.matching import Candidate, Decision, Result, Template
from face3dx.matching.decisions import attempt, decide, known_score

CANDIDATES = 5


def search(
    view: View,
    frames: Sequence[Template],
    rate: float,
    claimed: str | None = None,
    exhaustive: bool = False,
) -> Result:
    """Among everyone, or for the `claimed` subject."""
    enrolled, labels = view.enrolled, view.enrolled.labels
    allowed = True if claimed is None else labels == view.labels[claimed]
    matches = attempt(view.matcher, frames, enrolled, allowed, exhaustive)
    people = enrolled.people if claimed is None else 1
    result = decide(matches, people, rate, view.matcher.calibration(enrolled))
    if result.score is None and claimed is not None and not view.can_match(claimed):
        reason = f"Every scan of {claimed} was refused at a rebuild. Enrol them again."
        result = replace(result, reason=reason)
    ranked = np.argsort(matches.fused[0], kind="stable")[:CANDIDATES]
    best = ranked if claimed is None else [view.labels[claimed]]
    candidates = []
    for label in best:
        scans = np.flatnonzero(labels == label)
        scan = view.rows[scans[matches.by_scan[0, scans].argmin()]]
        candidates.append(Candidate(scan.subject, known_score(matches.scores[0, label]), scan.id))
    return replace(result, subject=candidates[0].subject if result else None, candidates=candidates)


def nobody_enrolled(rate: float, lowest: float) -> Result:
    return Result(Decision.UNDECIDED, None, None, None, rate, lowest, "Nobody is enrolled.")
