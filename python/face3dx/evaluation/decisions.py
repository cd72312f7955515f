"""What a gallery would decide about the probes, at its default rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array
from face3dx.evaluation.statistics import rate
from face3dx.evaluation.trial import Trial, same_subject
from face3dx.fusion.calibration import threshold
from face3dx.matching import Matches
from face3dx.matching.decisions import accepted
from face3dx.rates import DEFAULT_RATE


@dataclass(frozen=True)
class Decisions:
    """Each probe is searched for twice: as it is, and as a stranger, without its subject's scans.

    A member that failed counts as not named. A stranger that failed earns no credit.

    Attributes
    ----------
    members_named, members_misnamed : float
        The share of probes that are given their own name, and another's.
    strangers_named : float or None
        The share that are given a name as strangers; None with nobody else enrolled.
    intervals : dict
        For each of those three: 95%, over subjects.
    false_match_rate : float
    decided : bool
        False if too few people calibrate the experts, so that nobody is named.
    """

    members_named: float
    members_misnamed: float
    strangers_named: float | None
    intervals: dict[str, tuple[float, float]]
    false_match_rate: float
    decided: bool


def decisions(trials: Sequence[Trial]) -> Decisions:
    outcomes: dict[str, list[tuple[Array, Array]]] = {}
    for trial in trials:
        people, names = trial.probe_subjects, np.unique(trial.candidates)
        own = same_subject(people, names)
        named = _named(trial, trial.matches)
        right = own[np.arange(len(own)), trial.matches.fused.argmin(axis=1)]
        searched = np.isfinite(trial.as_strangers.fused).any(axis=1)
        for name, hits, counted in (
            ("members_named", named & right, trial.mated),
            ("members_misnamed", named & ~right, trial.mated),
            ("strangers_named", _named(trial, trial.as_strangers), searched),
        ):
            outcomes.setdefault(name, []).append((hits[counted], people[counted]))
    joined = {
        name: [*map(np.concatenate, zip(*parts, strict=True))] for name, parts in outcomes.items()
    }
    rates = {name: rate(hits, people) for name, (hits, people) in joined.items() if len(hits)}
    return Decisions(
        rates["members_named"].value,
        rates["members_misnamed"].value,
        rates["strangers_named"].value if "strangers_named" in rates else None,
        {name: (estimate.low, estimate.high) for name, estimate in rates.items()},
        DEFAULT_RATE,
        all(trial.lowest_rate <= DEFAULT_RATE for trial in trials),
    )


def _named(trial: Trial, matches: Matches) -> Array:
    searched = np.isfinite(matches.fused).sum(axis=1)
    passes, rivalled = accepted(matches.fused, matches.scores, threshold(DEFAULT_RATE, searched))
    return passes & ~rivalled & (trial.lowest_rate <= DEFAULT_RATE)
