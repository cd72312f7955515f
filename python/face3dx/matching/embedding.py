"""One vector for a face: the first stage's, side by side."""

from collections.abc import Sequence

import numpy as np

from face3dx.arrays import Array, unit_vectors
from face3dx.experts import Expert
from face3dx.matching.matcher import Matcher
from face3dx.matching.template import Template
from face3dx.presets.default.reference import reference_face


def embeddings(
    matcher: Matcher, templates: Sequence[Template], absent: Sequence[Expert] = ()
) -> Array:
    """Unit rows, or NaN. An expert that is `absent`, or sits a face out, leaves zeros."""
    model, blocks = matcher.model, []
    vectors, weights = matcher.vectors(templates), model.preset.calibration.embedding
    for expert in model.experts:
        found = vectors[expert.name]
        block = np.zeros((len(templates), _length(matcher, expert, found.rows)), np.float32)
        if len(found.rows):
            block[found.present] = expert.directions(found.rows)
        blocks.append(block * np.float32(weights.get(expert.name, expert.weight) ** 0.5))
    blocks += [np.zeros((len(templates), expert.length or 0), np.float32) for expert in absent]
    rows = np.hstack(blocks)
    return np.where(rows.any(axis=1, keepdims=True), unit_vectors(rows), np.nan)


def _length(matcher: Matcher, expert: Expert, rows: Array) -> int:
    if not len(rows) and expert.length is None:
        template = Template.of(reference_face(), [expert], matcher.model.average)
        rows = matcher.vectors([template])[expert.name].rows
    return expert.length or rows[:1].size
