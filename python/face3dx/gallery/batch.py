"""Enrolling many scans in such an order that a wrongly labelled one is the one refused."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from face3dx.batches import Failure, each_scan
from face3dx.errors import RefusedError, log
from face3dx.gallery.enrolment import Applicant, Enrolment
from face3dx.matching import Matcher, Model
from face3dx.matching.template import spooled
from face3dx.registration import Face
from face3dx.scans import ScanLike
from face3dx.scans.names import appearance
from face3dx.spool import Spool

MOST_PEERS = 12  # of a subject's scans, that each of them is checked against
SURE = 2.0  # the score of a match at 1%


def enrol_batch(
    sources: Sequence[ScanLike | Face],
    names: Sequence[str],
    model: Model,
    admit: Callable[[str, Applicant], Enrolment],
    likeness: Callable[[Applicant], float],
    n_jobs: int | None,
) -> list[Enrolment | Failure]:
    """Subject by subject, the scans that agree go first. The doubtful wait until everyone is in.

    Where no scan of a subject is borne out, the one with the least `likeness` to others stands.
    """
    groups = defaultdict(list)
    for number, name in enumerate(names):
        groups[appearance(name)].append(number)
    # Only what describes a face is sent to the workers.
    work = partial(Applicant.of, matcher=Matcher(Model(model.preset, model.average)))
    made = each_scan(work, sources, "Enrolling", n_jobs, [*chain(*groups.values())])
    results: dict[int, Any] = {}
    waiting, undisputed, spool = [], set(), Spool()
    for numbers in groups.values():
        results |= zip(numbers, islice(made, len(numbers)), strict=True)
        sure, doubtful = _by_consensus(
            Matcher(model), {n: results[n] for n in numbers if results[n]}
        )
        for number in sure:
            try:
                results[number] = admit(names[number], results[number])
                undisputed.update(numbers)
            except RefusedError:  # a scan that is still to come may bear it out
                doubtful.append(number)
        for number in doubtful:
            template = spooled(results[number].template, spool)
            results[number] = replace(results[number], template=template)
        waiting += doubtful
    for number in sorted(waiting, key=lambda n: 0 if n in undisputed else likeness(results[n])):
        try:
            results[number] = admit(names[number], results[number])
        except RefusedError as error:
            log.warning("%s", error)
            results[number] = Failure(str(error))
    list(made)  # which ends the progress bar
    return [results[number] for number in range(len(sources))]


def _by_consensus(
    matcher: Matcher, applicants: Mapping[int, Applicant]
) -> tuple[list[int], list[int]]:
    """The scans that another bears out, the best supported first; and the rest."""
    templates = [applicant.template for applicant in applicants.values()]
    distinct = {template.digest: template for template in templates}
    peers = [distinct[digest] for digest in sorted(distinct)[:MOST_PEERS]]
    if len(peers) < 2:
        return list(applicants), []
    enrolled = matcher.enrol(peers, np.zeros(len(peers), int))
    measures = (matcher.match([replace(t)], enrolled, exhaustive=True).measures for t in templates)
    scores = np.vstack(
        [matcher.score(found, enrolled, enrolled.cohort()).joint for found in measures]
    )
    others = np.array([[t.digest != peer.digest for peer in peers] for t in templates])
    support = np.nan_to_num(scores).clip(0, 2 * SURE) * others
    order = np.argsort(-support.sum(axis=1) / others.sum(axis=1), kind="stable")
    numbers, sure = np.array(list(applicants))[order], support.max(axis=1)[order] >= SURE
    return numbers[sure].tolist(), numbers[~sure].tolist()
