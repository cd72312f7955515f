"""One face at a time, as a gallery meets them: its templates, and its distances to a few others."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.features import Detail
from face3dx.geometry import distance_matrix
from face3dx.recognition.descriptions import AnyExpert, Description
from face3dx.recognition.model import Model

# By expert: a template, or a pairwise expert's description. One that sits the face out is absent.
Sample = Mapping[str, Array]
Prepared = Mapping[str, Any]
SKETCH = " sketch"


def by_name(description: Description, experts: Sequence[AnyExpert]) -> dict[str, Array]:
    return {e.name: rows for e in experts if (rows := description.get(e.source)) is not None}


def templates_of(model: Model, described: Sequence[Sample]) -> list[dict[str, Array]]:
    """The first-stage templates of faces whose descriptions are given by name."""
    samples: list[dict[str, Array]] = [{} for _ in described]
    for expert in model.experts:
        made = expert.templates(
            (face.get(expert.name) for face in described), model.fitted[expert.name]
        )
        for place, row in zip(np.flatnonzero(made.present), made.rows, strict=True):
            samples[place][expert.name] = row
    for name, step in sketchers(model).items():
        for sample, face in zip(samples, described, strict=True):
            if (heights := face.get(name.removesuffix(SKETCH))) is not None:
                sample[name] = step.sketch(heights)
    return samples


def sketchers(model: Model) -> dict[str, Detail]:
    """The steps that give a face a sketch beside its template, by the name of that sketch."""
    only = {name: steps[0] for name, steps in model.fitted.items() if len(steps) == 1}
    return {name + SKETCH: step for name, step in only.items() if isinstance(step, Detail)}


def prepare(model: Model, sample: Sample) -> Prepared:
    ready = {e.name: e.prepare(sample[e.name]) for e in model.preset.pairwise if e.name in sample}
    return {**sample, **ready}


def compare(model: Model, probe: Prepared, others: Sequence[Prepared]) -> Array:
    """(distances, others), in the order of the preset's weights; NaN where an expert sits out."""
    distances = _by_templates(model, [probe], others)[:, 0]
    _fill_in_pairwise(distances, model, probe, others)
    return distances


def compare_all(model: Model, faces: Sequence[Prepared]) -> Array:
    """(distances, faces, faces). Each pair is compared once."""
    pairs = _by_templates(model, faces, faces)
    for i, face in enumerate(faces):
        _fill_in_pairwise(pairs[:, i, :i], model, face, faces[:i])
        pairs[:, :i, i], pairs[:, i, i] = pairs[:, i, :i], np.nan
    return pairs


def _by_templates(model: Model, probes: Sequence[Prepared], others: Sequence[Prepared]) -> Array:
    names = list(model.preset.weights)
    distances = np.full((len(names), len(probes), len(others)), np.nan, np.float32)
    for expert in model.experts:
        (rows, own), (columns, theirs) = _held(expert, probes), _held(expert, others)
        if rows and columns:
            found = distance_matrix(own, theirs, expert.metric, 1)
            distances[names.index(expert.name)][np.ix_(rows, columns)] = found
    return distances


def _fill_in_pairwise(
    distances: Array, model: Model, probe: Prepared, others: Sequence[Prepared]
) -> None:
    names = list(model.preset.weights)
    for expert in model.preset.pairwise:
        columns, theirs = _held(expert, others if expert.name in probe else [])
        if columns:
            found = expert.compare(probe[expert.name], theirs, model.learned.get(expert.name, {}))
            distances[np.ix_([names.index(name) for name in expert.weights], columns)] = found.T


def _held(expert: AnyExpert, faces: Sequence[Prepared]) -> tuple[list[int], list[Any]]:
    """The faces that the expert has not sat out, and what it made of them."""
    places = [i for i, face in enumerate(faces) if expert.name in face]
    return places, [faces[i][expert.name] for i in places]
