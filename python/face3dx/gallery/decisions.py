"""From a comparison to a decision at a false-match rate."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from face3dx.display import Block, Displayed, Line, Listing
from face3dx.fusion.calibration import lowest_rate, people_needed, threshold
from face3dx.gallery.cohort import MOST_PEOPLE, supporting_people
from face3dx.gallery.search import Findings, compare_with, lead_among_peers
from face3dx.gallery.shortlist import shortlist
from face3dx.gallery.store import Store
from face3dx.gallery.view import View
from face3dx.recognition.samples import Prepared
from face3dx.recognition.training import MOST_PAIRED

CANDIDATES = 5
CLEAR_LEAD = 0.25  # of the best score over the next, where both would match


class Decision(StrEnum):
    MATCH = "match"
    NO_MATCH = "no match"
    UNDECIDED = "undecided"

    def __bool__(self) -> bool:
        return self is Decision.MATCH


@dataclass(frozen=True)
class Candidate:
    subject: str
    score: float | None  # None if the scans cannot be compared
    scan: int  # the subject's scan that is most like the probe


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    """True only for a match. A match needs a score of `threshold`."""

    decision: Decision
    subject: str | None  # None unless it is a match
    score: float | None  # of the first candidate; None if nobody is enrolled
    threshold: float | None  # None where the data do not support the rate
    false_match_rate: float
    lowest_rate: float  # that the data support
    reason: str = ""  # for being undecided, and what would settle it
    candidates: list[Candidate] = field(default_factory=list)  # the best first

    def __bool__(self) -> bool:
        return bool(self.decision)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def summary(self) -> list[Block]:
        blocks: list[Block] = [
            Line(self.decision + (f": {self.subject}" if self.subject else ""), "title")
        ]
        if self.reason:
            blocks.append(Line(self.reason))
        if self.candidates:
            rows = [
                (c.subject, "" if c.score is None else f"{c.score:.2f}", c.scan)
                for c in self.candidates
            ]
            blocks.append(Listing(["Candidate", "Score", "Scan"], rows))
        if self.threshold is not None:
            rate, lowest = percent(self.false_match_rate), percent(self.lowest_rate)
            needs = f"A match needs {self.threshold:.2f} at a false-match rate of {rate}."
            blocks.append(Line(f"{needs} The data support down to {lowest}."))
        return blocks


def percent(rate: float) -> str:
    return f"{100 * rate:.2g}%" if rate < 1 else "none"


def nobody_enrolled(rate: float) -> Result:
    return Result(Decision.UNDECIDED, None, None, None, rate, 1.0, "Nobody is enrolled.")


def decide(
    view: View,
    store: Store,
    frames: Sequence[Prepared],
    rate: float,
    claimed: str | None,
    exhaustive: bool = False,
) -> Result:
    """Among everyone, or for the `claimed` subject. Each of their scans is a chance to err."""
    eligible = view.ids if claimed is None else view.scans_of[claimed]
    wanted = eligible if exhaustive or claimed is not None else shortlist(view, frames)
    found = compare_with(view, store, frames, wanted)
    columns = _best_of_each_subject(view, found, claimed)

    own, models = view.calibration(store), view.model_calibration
    heard = np.isfinite(found.distances[:, columns[0]])
    # The stricter wins, as the model may come from another sensor.
    width = max(known.width(heard) for known in (own, models) if known)
    scores = found.merits[columns] / width
    needed, lowest = threshold(rate, len(eligible)), lowest_rate(supporting_people(store))
    reason = ""
    if lowest > rate:
        reason = too_few(rate, lowest)
    elif np.isnan(found.leads[columns[0]]):
        reason = "Too few enrolled scans can be compared with this one. Enrol more people."
    elif scores[0] >= needed:
        calibration = models if found.borrowed and models else own
        lead = lead_among_peers(view, store, frames, found, columns[0], calibration)
        if np.isnan(lead):
            reason = "Too few people were scanned with this kind of sensor. Enrol four more."
        elif lead / width < needed:
            scores[0] = lead / width
        elif len(scores) > 1 and scores[1] >= max(needed, scores[0] - CLEAR_LEAD):
            reason = "Two people match about equally well. Verify the one who is claimed."

    candidates = [
        Candidate(
            view.rows[found.scans[column]].subject,
            score if np.isfinite(score) else None,
            found.scans[column],
        )
        for column, score in zip(columns, scores.tolist(), strict=True)
    ]
    passes = Decision.MATCH if scores[0] >= needed else Decision.NO_MATCH
    decision, best = Decision.UNDECIDED if reason else passes, candidates[0]
    subject = best.subject if decision is Decision.MATCH else None
    supported = None if lowest > rate else needed
    return Result(decision, subject, best.score, supported, rate, lowest, reason, candidates)


def _best_of_each_subject(view: View, found: Findings, claimed: str | None) -> list[int]:
    best: dict[str, int] = {}
    for column in np.argsort(-found.merits, kind="stable").tolist():
        best.setdefault(view.rows[found.scans[column]].subject, column)
    return list(best.values())[:CANDIDATES] if claimed is None else [best[claimed]]


def too_few(rate: float, lowest: float) -> str:
    start = f"There are too few people to hold false matches to {percent(rate)}."
    if people_needed(rate) > MOST_PEOPLE:
        return f"{start} No gallery supports less than {percent(lowest_rate(MOST_PEOPLE))}."
    looser = f", or set the rate to {percent(1.05 * lowest)} or more" if lowest < 0.2 else ""
    people = people_needed(rate)
    trained = ", or use a model trained on as many" if people <= MOST_PAIRED else ""
    return f"{start} Enrol {people} people in all{trained}{looser}."
