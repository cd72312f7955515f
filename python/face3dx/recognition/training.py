"""Learning a model from labelled scans."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.experts import Expert, PairwiseExpert
from face3dx.experts.pairwise import Learned, in_order_of_content
from face3dx.fusion import ScoreRange
from face3dx.progress import track
from face3dx.recognition.batch import as_subjects
from face3dx.recognition.descriptions import AnyExpert, Described, describe_scans
from face3dx.recognition.model import Model
from face3dx.recognition.preset import Preset
from face3dx.recognition.presets import as_preset
from face3dx.recognition.samples import compare_all, prepare, templates_of
from face3dx.recognition.strangers import SENSOR, Stranger
from face3dx.scans import ScanLike, as_sources
from face3dx.threads import in_threads, one_blas_thread, thread_count

Item = TypeVar("Item")

# Training scans whose pairs set the ranges; the cost is their square.
MOST_SCORED, MOST_ALIGNED = 1000, 16
MOST_PAIRED, MOST_KEPT = 64, 24  # people whose pairs, and whose faces, a model keeps for galleries
MOST_NUMBERS = 2**28  # in the descriptions that are being learned from at one time


def train(
    scans: Iterable[ScanLike],
    subjects: Iterable[Any],
    preset: str | Preset = "default",
    n_jobs: int | None = -1,
) -> Model:
    """Learn the average face, the features and the ranges of the distances.

    A scan that fails is logged, left out, and named in the model's notes.
    """
    sources, preset = as_sources(scans), as_preset(preset)
    names = as_subjects(subjects, len(sources))
    described = describe_scans(sources, [*preset.experts, SENSOR], preset.registration, n_jobs)
    model = model_from(preset, described, names, n_jobs)
    with one_blas_thread():
        return _with_strangers(model, described, names)


def _with_strangers(model: Model, described: Described, subjects: Array) -> Model:
    """One scan of each of some people, chosen by its content."""

    def read(expert: AnyExpert, scan: int) -> Array | None:
        return next(described.of(expert, [scan]))

    scans = in_order_of_content(partial(read, SENSOR), np.flatnonzero(described.usable))
    scans = _spread(list({subjects[scan]: scan for scan in reversed(scans)}.values()), MOST_PAIRED)
    people = []
    for scan in scans:
        face = {e.name: rows for e in model.preset.experts if (rows := read(e, scan)) is not None}
        sample = {e.name: face[e.name] for e in model.preset.pairwise if e.name in face}
        sensor = np.asarray(read(SENSOR, scan))
        people.append(
            Stranger(str(subjects[scan]), sensor, templates_of(model, [face])[0] | sample)
        )
    pairs = compare_all(model, [prepare(model, person.sample) for person in people])
    return replace(model, strangers=_spread(people, MOST_KEPT), stranger_pairs=pairs)


def _spread(items: list[Item], most: int) -> list[Item]:
    return [
        items[i] for i in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    ]


def model_from(preset: Preset, described: Described, subjects: Array, n_jobs: int | None) -> Model:
    names = sorted({str(subject) for subject in subjects[described.usable]})
    notes = [f"Left out of training: {message}" for message in described.failures]
    blank = Model(preset, described.average, subjects=names, notes=notes)
    return learn(blank, described, np.flatnonzero(described.usable), subjects, n_jobs)


def learn(
    model: Model, described: Described, scans: Array, subjects: Array, n_jobs: int | None
) -> Model:
    """The model with whatever it lacks, and these of the described scans can teach it."""
    labels = np.unique(subjects[scans], return_inverse=True)[1]
    scored = np.argsort(labels, kind="stable")[:MOST_SCORED]

    def learn_expert(expert: Expert) -> tuple[list[Any], ScoreRange]:
        fitted = expert.fit(described.of(expert, scans), labels)
        templates = expert.templates(described.of(expert, scans[scored]), fitted)
        return fitted, ScoreRange.of(expert.distances(templates, templates), labels[scored])

    sizes = {
        e: described.size(e, scans) for e in model.preset.first_stage if e.name not in model.fitted
    }
    able = [expert for expert, size in sizes.items() if size]
    threads = min(thread_count(n_jobs), max(1, MOST_NUMBERS // max([1, *sizes.values()])))
    learned = track(in_threads(learn_expert, able, threads), len(able), "Learning")
    fitted, ranges, shortfalls = dict(model.fitted), dict(model.ranges), []
    for expert, (steps, scores) in zip(able, learned, strict=True):
        fitted[expert.name], ranges[expert.name] = steps, scores
        shortfalls += expert.shortfalls(steps)
    lessons = dict(model.learned)
    for pairwise in model.preset.pairwise:
        if pairwise.name not in lessons and described.size(pairwise, scans):
            with one_blas_thread():
                lessons[pairwise.name], own = _learn_pairwise(
                    pairwise, described, scans, labels, n_jobs
                )
            ranges |= own

    if not any(model.preset.weights[name] for name in ranges):
        raise InputError("no expert of the preset can describe these scans. Do they need colour?")
    notes = [f"Too little training data: {'; '.join(shortfalls)}."] if shortfalls else []
    return replace(
        model, fitted=fitted, ranges=ranges, learned=lessons, notes=[*model.notes, *notes]
    )


def _learn_pairwise(
    expert: PairwiseExpert, described: Described, scans: Array, labels: Array, n_jobs: int | None
) -> tuple[Learned, dict[str, ScoreRange]]:
    def read(scan: int) -> Array | None:
        return next(described.of(expert, [scans[scan]]))

    learned = expert.fit(read, labels)
    sample = in_order_of_content(read, np.arange(len(scans)))
    sample = _spread(sample, MOST_ALIGNED)
    faces = list(map(read, sample))
    wanted = np.tri(len(faces), k=-1, dtype=bool)
    distances = expert.distances(faces, expert.templates(faces), wanted, learned, n_jobs)
    return learned, {
        name: ScoreRange.of(pairs, labels[sample]) for name, pairs in distances.items()
    }
