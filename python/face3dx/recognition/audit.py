"""Checking a dataset's labels against the faces."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion.calibration import threshold
from face3dx.matching.decisions import PLAUSIBLE
from face3dx.recognition.clustering import Collection


@dataclass(frozen=True)
class Doubt:
    scan: int
    subject: str
    looks_like: str | None  # None if it is only unlike the rest of its subject's


def audit(
    collection: Collection, labels: Array, subjects: Array
) -> tuple[list[Doubt], list[tuple[str, str]]]:
    """The scans whose subject is doubtful, and the pairs of subjects who are one person.

    A subject's home is the cluster with most of their scans; of several, the one that they fill.
    """
    scans: dict[str, list[int]] = defaultdict(list)
    for scan in np.flatnonzero(labels >= 0).tolist():
        scans[subjects[scan]].append(scan)
    sizes, homes = Counter(labels.tolist()), {}
    owners: dict[int, list[str]] = defaultdict(list)
    for subject, own in scans.items():
        counts = Counter(labels[own].tolist())
        homes[subject] = max((n, -sizes[label], -label, label) for label, n in counts.items())[-1]
        owners[homes[subject]].append(subject)

    strays = [(s, scan) for s, own in scans.items() for scan in own if labels[scan] != homes[s]]
    at_home = {s: np.array(own)[labels[own] == homes[s]] for s, own in scans.items()}
    scores = collection.scores([(np.array([scan]), at_home[subject]) for subject, scan in strays])
    doubts = []
    for (subject, scan), score in zip(strays, scores, strict=True):
        other = next(iter(owners.get(labels[scan], ())), None)
        if other is not None or -np.inf < score < threshold(PLAUSIBLE, 1):
            doubts.append(Doubt(scan, subject, other))
    twice = [pair for names in owners.values() for pair in combinations(names, 2)]
    return sorted(doubts, key=lambda doubt: doubt.scan), twice
