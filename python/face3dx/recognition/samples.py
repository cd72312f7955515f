"""One face at a time, as a gallery meets them: its templates, and its distances to a few others."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.geometry import distance_matrix
from face3dx.recognition.descriptions import AnyExpert, Description
from face3dx.recognition.model import Model

# By expert: a template, or a pairwise expert's description. One that sits the face out is absent.
Sample = Mapping[str, Array]
Prepared = Mapping[str, Any]


def by_name(description: Description, experts: Sequence[AnyExpert]) -> dict[str, Array]:
    return {e.name: rows for e in experts if (rows := description.get(e.source)) is not None}


def templates_of(model: Model, described: Sequence[Sample]) -> list[dict[str, Array]]:
    """The first-stage templates of faces whose descriptions are given by name."""
    samples: list[dict[str, Array]] = [{} for _ in described]
    for expert in model.experts:
        made = expert.templates(
            (face.get(expert.name) for face in described), model.fitted[expert.name]
        )
        for face, row in zip(np.flatnonzero(made.present), made.rows, strict=True):
            samples[face][expert.name] = row
    return samples


def prepare(model: Model, sample: Sample) -> Prepared:
    ready = {e.name: e.prepare(sample[e.name]) for e in model.preset.pairwise if e.name in sample}
    return {**sample, **ready}


def compare(model: Model, probe: Prepared, others: Sequence[Prepared]) -> Array:
    """(distances, others), in the order of the preset's weights; NaN where an expert sits out."""
    names = list(model.preset.weights)
    distances = np.full((len(names), len(others)), np.nan, np.float32)

    def held(name: str) -> tuple[list[int], list[Any]]:
        columns = [i for i, other in enumerate(others) if name in probe and name in other]
        return columns, [others[i][name] for i in columns]

    for expert in model.experts:
        columns, rows = held(expert.name)
        if columns:
            own = probe[expert.name][None]
            distances[names.index(expert.name), columns] = distance_matrix(
                own, rows, expert.metric, 1
            )[0]
    for pairwise in model.preset.pairwise:
        columns, rows = held(pairwise.name)
        if columns:
            found = pairwise.compare(
                probe[pairwise.name], rows, model.learned.get(pairwise.name, {})
            )
            distances[np.ix_([names.index(name) for name in pairwise.weights], columns)] = found.T
    return distances


def compare_all(model: Model, faces: Sequence[Prepared]) -> Array:
    """(distances, faces, faces). Each pair is compared once."""
    pairs = np.full((len(model.preset.weights), len(faces), len(faces)), np.nan, np.float32)
    for i, face in enumerate(faces):
        pairs[:, i, :i] = pairs[:, :i, i] = compare(model, face, faces[:i])
    return pairs
