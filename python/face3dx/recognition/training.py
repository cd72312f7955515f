"""Learning a model from labelled scans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.experts import Expert
from face3dx.fusion import ScoreRange
from face3dx.progress import track
from face3dx.recognition.batch import Failure, as_subjects, each_scan, read_and_locate
from face3dx.recognition.model import Model
from face3dx.recognition.preset import Description, Preset
from face3dx.recognition.presets import as_preset
from face3dx.registration import AverageFace, Crop, align, learn_average_face
from face3dx.scans import ScanLike, as_sources
from face3dx.threads import in_threads

MOST_SCORED = 1000  # training scans whose pairs set the ranges; the cost is their square


@dataclass(frozen=True, eq=False)
class Described:
    """Scans after registration, each as a description or a failure."""

    average: AverageFace
    results: list[Description | Failure]

    @property
    def usable(self) -> Array:
        return np.array([not isinstance(result, Failure) for result in self.results], bool)

    @property
    def descriptions(self) -> list[Description]:
        return [result for result in self.results if not isinstance(result, Failure)]

    @property
    def failures(self) -> list[str]:
        return [result.message for result in self.results if isinstance(result, Failure)]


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
    labels = as_subjects(subjects, len(sources))
    described = describe_scans(sources, preset, None, n_jobs)
    left_out = [f"Left out of training: {message}" for message in described.failures]
    return learn(preset, described, labels, n_jobs, left_out)


def describe_scans(
    sources: Sequence[ScanLike], preset: Preset, average: AverageFace | None, n_jobs: int | None
) -> Described:
    """Register and describe each scan. Without an average face, learn one from them first."""
    if average is None:
        crops = list(each_scan(read_and_locate, sources, "Finding faces", n_jobs))
        found = [crop for crop in crops if isinstance(crop, Crop)]
        average = learn_average_face(found, preset.registration, n_jobs)
        results = each_scan(
            lambda crop: preset.describe(align(crop, average)), crops, "Registering", n_jobs
        )
    else:
        results = each_scan(
            lambda source: preset.describe(align(read_and_locate(source), average)),
            sources,
            "Registering",
            n_jobs,
        )
    described = Described(average, list(results))
    if not described.usable.any():
        raise InputError(f"none of the scans can be used. The first: {described.failures[0]}")
    return described


def learn(
    preset: Preset,
    described: Described,
    subjects: Array,
    n_jobs: int | None,
    notes: Sequence[str] = (),
) -> Model:
    names, labels = np.unique(subjects[described.usable], return_inverse=True)
    descriptions = described.descriptions
    scored = np.argsort(labels, kind="stable")[:MOST_SCORED]

    def learn_expert(expert: Expert) -> tuple[list[Any], ScoreRange]:
        own = [description[expert.name] for description in descriptions]
        try:
            fitted = expert.fit(own, labels)
        except ValueError as error:
            raise InputError(f"the expert {expert.name} cannot be trained: {error}") from error
        templates = expert.templates([own[i] for i in scored], fitted)
        return fitted, ScoreRange.of(expert.distances(templates, templates), labels[scored])

    able = [
        expert
        for expert in preset.experts
        if any(description[expert.name] is not None for description in descriptions)
    ]
    if not able:
        raise InputError("no expert of the preset can describe these scans. Do they need colour?")
    learned = list(track(in_threads(learn_expert, able, n_jobs), len(able), "Learning"))
    return Model(
        preset,
        described.average,
        fitted={expert.name: steps for expert, (steps, _) in zip(able, learned, strict=True)},
        ranges={expert.name: scores for expert, (_, scores) in zip(able, learned, strict=True)},
        subjects=[str(name) for name in names],
        notes=list(notes),
    )
