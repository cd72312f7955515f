"""What an evaluation found, summed up over its folds."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.display import Block, Displayed
from face3dx.evaluation import metrics
from face3dx.evaluation.decisions import Decisions, decisions
from face3dx.evaluation.ensembles import Selection, by_rule, preset_selection, shortlisted
from face3dx.evaluation.scores import Scores
from face3dx.evaluation.statistics import Comparison, Estimate, deviation, rate
from face3dx.evaluation.summaries import SHORTLISTED, UNDECIDED, summary_of
from face3dx.evaluation.trial import Trial
from face3dx.evaluation.verification import Rates, open_set, verification
from face3dx.scans import Dataset

LONGEST_CMC = 100
MOST_VALUES = 12  # of a condition; a column of numbers with more is cut into quarters


@dataclass(frozen=True)
class ProbeResult:
    """How one probe fared.

    Attributes
    ----------
    path, subject : str
    predicted : str or None
        The nearest subject; None for a failed probe or a tie.
    error : str or None
        Why it failed.
    rank : int or None
        Of its own subject; None if it failed or is not enrolled.
    fold : str
    """

    path: str
    subject: str
    predicted: str | None
    error: str | None
    rank: int | None
    fold: str


@dataclass(frozen=True)
class Group:
    probes: int
    rank1: Estimate


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """What `evaluate` found. Rates run from 0 to 1. A failed probe and a tie count as wrong.

    Attributes
    ----------
    decisions : Decisions
        What a gallery would decide.
    rank1 : float
        The mean over the folds.
    experts : dict
        The rank-1 of each expert alone.
    preset, protocol : str
    subjects : int
        How many were enrolled.
    warnings : list of str
        Reasons to distrust the figures.
    notes : list of str
    rank1_interval : (float, float)
        95%, over subjects.
    folds : dict
        The rank-1 of each.
    rank1_deviation : float or None
        Over the folds.
    cmc : list of float
        Rank-1, rank-2 and so on.
    fused_against : dict
        For each expert, the fusion's `gain` over it, with `p_over_subjects` and `p_over_folds`.
    verification, open_set : Rates or None
        None if only a shortlist was scored in full.
    conditions : dict
        By manifest column and then by value: the number of `probes`, and their `rank1`.
    probes : list of ProbeResult
    scores : Scores
        Every comparison.
    """

    decisions: Decisions
    rank1: float
    experts: dict[str, float]
    preset: str
    protocol: str
    subjects: int
    warnings: list[str]
    notes: list[str]
    rank1_interval: tuple[float, float]
    folds: dict[str, float]
    rank1_deviation: float | None
    cmc: list[float]
    fused_against: dict[str, Comparison]
    verification: Rates | None
    open_set: Rates | None
    conditions: dict[str, dict[str, Group]]
    probes: list[ProbeResult]
    scores: Scores = field(compare=False)

    @cached_property
    def rules(self) -> dict[str, float]:
        """Rank-1 had the experts been fused by another rule, with equal weights."""
        return by_rule(self.scores.trials)

    @cached_property
    def selection(self) -> Selection | None:
        """Which experts err together, and the best N of them fused."""
        return preset_selection(self.scores.trials)

    def as_dict(self) -> dict[str, Any]:
        """All but the scores, which `scores.save` writes."""
        figures = asdict(replace(self, scores=Scores([], self.scores.data[:0])))
        return {name: value for name, value in figures.items() if name != "scores"}

    def summary(self, by: Sequence[str] = ()) -> list[Block]:
        """With a table for each of the conditions named in `by`."""
        return summary_of(self, by)


def summarise(
    trials: Sequence[Trial],
    data: Dataset,
    protocol: str,
    by: Sequence[str],
    warnings: list[str],
    notes: list[str],
) -> Evaluation:
    ranks = [trial.ranks() for trial in trials]
    hits = [fold == 1 for fold in ranks]
    scans = [trial.split.probes[trial.mated] for trial in trials]
    subjects = [data.subjects[fold] for fold in scans]
    names = dict.fromkeys(name for trial in trials for name in trial.experts)
    alone = {name: [trial.ranks(name) == 1 for trial in trials] for name in names}
    overall = rate(np.concatenate(hits), np.concatenate(subjects))
    candidates = max(len(trial.candidates) for trial in trials)

    preset = trials[0].model.preset
    in_full = not shortlisted(trials)
    if not in_full:
        notes = [*notes, SHORTLISTED]
    if preset.rule.rule not in ("EVIDENCE", "SUM", "PROD", "MIN", "MAX", "MEDIAN"):
        notes = [*notes, "This preset fuses ranks, which tell strangers from matches poorly."]
    if not (decided := decisions(trials)).decided:
        notes = [*notes, UNDECIDED]
    rates = [float(fold.mean()) for fold in hits]
    return Evaluation(
        decisions=decided,
        rank1=float(np.mean(rates)),
        experts={name: float(np.mean([f.mean() for f in folds])) for name, folds in alone.items()},
        preset=preset.name,
        protocol=protocol,
        subjects=len(set(trials[0].candidates)),
        warnings=warnings,
        notes=list(dict.fromkeys([*(note for t in trials for note in t.model.notes), *notes])),
        rank1_interval=(overall.low, overall.high),
        folds={trial.split.name: fold for trial, fold in zip(trials, rates, strict=True)},
        rank1_deviation=deviation(rates),
        cmc=metrics.cmc(np.concatenate(ranks), min(candidates, LONGEST_CMC)).tolist(),
        fused_against={name: Comparison.of(hits, folds, subjects) for name, folds in alone.items()},
        verification=verification(trials) if in_full else None,
        open_set=open_set(trials) if in_full else None,
        conditions=_conditions(data[np.concatenate(scans)], np.concatenate(hits), by),
        probes=[probe for trial in trials for probe in _probes(trial, data)],
        scores=Scores(trials, data),
    )


def _probes(trial: Trial, data: Dataset) -> Iterator[ProbeResult]:
    ranks = metrics.ranks(trial.fused, trial.genuine)
    for scan, predicted, rank in zip(trial.split.probes, trial.predicted(), ranks, strict=True):
        place, error = int(rank) if np.isfinite(rank) else None, trial.errors.get(scan)
        yield ProbeResult(
            data.paths[scan], data.subjects[scan], predicted, error, place, trial.split.name
        )


def _conditions(probes: Dataset, hits: Array, by: Sequence[str]) -> dict[str, dict[str, Group]]:
    """The columns that were asked for, and any other with few values."""
    breakdown = {}
    for column, values in ({"subject": probes.subjects} | dict(probes.conditions)).items():
        groups = _groups(values, are_names=column == "subject")
        if column in by or (column != "subject" and len(groups) <= MOST_VALUES):
            breakdown[column] = {
                name: Group(int(members.sum()), rate(hits[members], probes.subjects[members]))
                for name, members in groups.items()
            }
    return breakdown


def _groups(values: Array, are_names: bool) -> dict[str, Array]:
    distinct = sorted(set(values))
    try:
        numbers = np.array([value.replace(",", ".") for value in values], float)
    except ValueError:
        are_names = True
    if are_names or len(distinct) <= MOST_VALUES or not np.isfinite(numbers).all():
        return {value: values == value for value in distinct}
    quarters = np.searchsorted(np.quantile(numbers, [0.25, 0.5, 0.75]), numbers)
    groups = (quarters == quarter for quarter in np.unique(quarters))
    return {f"{numbers[g].min():g} to {numbers[g].max():g}": g for g in groups}
