"""What the experts learn from labelled scans, whether those train a model or are a gallery."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.experts import Expert, PairwiseExpert
from face3dx.experts.pairwise import Learned
from face3dx.fusion import Fusion, ScoreRange
from face3dx.matching.enrolled import among, keys_of, training_scans
from face3dx.matching.model import Model
from face3dx.matching.template import Template
from face3dx.progress import track
from face3dx.threads import in_threads, one_blas_thread, thread_count

# Training scans whose pairs set the ranges; the cost is their square.
MOST_SCORED, MOST_ALIGNED = 1000, 16
MOST_NUMBERS = 2**28  # in the descriptions that are being learned from at one time


def learn(model: Model, templates: Sequence[Template], labels: Array, n_jobs: int | None) -> Model:
    """The model with whatever it lacks, and these scans can teach it."""
    preset, labels = model.preset, np.unique(labels, return_inverse=True)[1]
    described = {name: template for template in templates for name in template.descriptions}
    able = {e.name: any(e.weights.values()) for e in preset.experts if e.name in described}
    if not any(able.values()):
        raise InputError("no expert of the preset can describe these scans. Do they need colour?")
    fitted, ranges, learned = dict(model.fitted), dict(model.ranges), dict(model.learned)
    needs_ranges = isinstance(preset.fusion, Fusion)
    scored = np.argsort(labels, kind="stable")[:MOST_SCORED]

    def learn_expert(expert: Expert) -> tuple[list[Any], ScoreRange]:
        steps = expert.fit((t.descriptions.get(expert.name) for t in templates), labels)
        vectors = expert.vectors(
            (templates[i].descriptions.get(expert.name) for i in scored), steps
        )
        return steps, ScoreRange.of(expert.distances(vectors, vectors), labels[scored])

    experts = [
        e
        for e in preset.first_stage
        if e.name in able and e.name not in fitted and (e.learned_steps or needs_ranges)
    ]
    largest = max((described[e.name].descriptions[e.name].size for e in experts), default=1)
    threads = min(thread_count(n_jobs), max(1, MOST_NUMBERS // (largest * len(templates))))
    results = track(in_threads(learn_expert, experts, threads), len(experts), "Learning")
    shortfalls = []
    for expert, (steps, scores) in zip(experts, results, strict=True):
        fitted[expert.name], ranges[expert.name] = steps, scores
        shortfalls += expert.shortfalls(steps)

    order = training_scans(keys_of(template.digest for template in templates), labels).tolist()
    for pairwise in (e for e in preset.pairwise if e.name in able and e.name not in learned):
        scans = [scan for scan in order if pairwise.name in templates[scan].descriptions]
        sample = [replace(templates[scan]) for scan in scans]
        with one_blas_thread():
            learned[pairwise.name] = _learn_pairwise(pairwise, sample, labels[scans])
        if needs_ranges and pairwise.weights.keys() - ranges.keys():
            found = among(pairwise, sample[:MOST_ALIGNED], learned[pairwise.name], n_jobs)
            ranges |= {
                n: ScoreRange.of(found[n], labels[scans[:MOST_ALIGNED]]) for n in pairwise.weights
            }

    notes = [f"Too little training data: {'; '.join(shortfalls)}."] if shortfalls else []
    learned = {name: arrays for name, arrays in learned.items() if arrays}
    return replace(
        model, fitted=fitted, ranges=ranges, learned=learned, notes=[*model.notes, *notes]
    )


def _learn_pairwise(expert: PairwiseExpert, sample: list[Template], labels: Array) -> Learned:
    return expert.fit(lambda scan: sample[scan].descriptions[expert.name], labels)
