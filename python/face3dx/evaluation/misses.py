"""What went wrong in an evaluation: the scans that failed, and the probes that were missed."""

from dataclasses import dataclass

import numpy as np

from face3dx.evaluation.metrics import ranks
from face3dx.evaluation.scores import Scores
from face3dx.evaluation.trial import Trial
from face3dx.matching import Model


@dataclass(frozen=True, eq=False)
class Miss:
    """Scans are given by their numbers in the dataset."""

    probe: int
    true_match: int  # the nearest gallery scan of the probe's own subject
    wrong_match: int  # and of the stranger who came first
    rank: int  # of its own subject
    margin: float  # by which the stranger's fused distance is the smaller
    model: Model


def worst_misses(scores: Scores, count: int) -> list[Miss]:
    """By the rank of the right subject, then by the margin. A probe is listed once."""
    missed = []
    for trial in scores.trials:
        fused, genuine = trial.fused, trial.genuine
        places = ranks(fused, genuine)
        for row in np.flatnonzero(np.isfinite(places) & (places > 1)).tolist():
            margin = fused[row, genuine[row]].min() - fused[row].min()
            missed.append((int(places[row]), float(margin), trial, row))
    worst: dict[int, Miss] = {}
    for rank, margin, trial, row in sorted(missed, key=lambda miss: miss[:2], reverse=True):
        probe = int(trial.split.probes[row])
        if len(worst) < count and probe not in worst:
            true_match, wrong_match = (_nearest_scan(trial, row, own) for own in (True, False))
            worst[probe] = Miss(probe, true_match, wrong_match, rank, margin, trial.model)
    return list(worst.values())


def _nearest_scan(trial: Trial, row: int, own: bool) -> int:
    candidate = np.where(trial.genuine[row] == own, trial.fused[row], np.inf).argmin()
    by_scan = trial.matches.by_scan[row]
    scans = np.flatnonzero(trial.labels == candidate)
    return int(trial.split.gallery[trial.enrolled][scans[by_scan[scans].argmin()]])


def failed_scans(scores: Scores) -> dict[int, str]:
    """The reason for each gallery scan and probe that could not be used, by its number."""
    return dict(sorted(item for trial in scores.trials for item in trial.errors.items()))
