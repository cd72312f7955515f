"""From the experts' distances to fused ones, in one stage or two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.experts import PairwiseExpert
from face3dx.fusion import NORMALIZERS, after_shortlist, on_shortlist, z_score
from face3dx.recognition.model import Model

# For each pairwise expert, the probes' descriptions and the gallery's templates.
Pairs = Mapping[PairwiseExpert, tuple[Sequence[Array | None], Sequence[Any]]]


@dataclass(frozen=True, eq=False)
class Matches:
    """Lower is more alike. NaN is an expert that sat out, and infinity a failed probe."""

    fused: Array  # (probes, classes)
    experts: Mapping[str, Array]  # each (probes, gallery scans), as its metric gives them
    errors: Sequence[str | None]  # for each probe

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        return cls(
            np.concatenate([part.fused for part in parts]),
            {name: np.concatenate([p.experts[name] for p in parts]) for name in parts[0].experts},
            [error for part in parts for error in part.errors],
        )


def match(
    model: Model,
    first_stage: Mapping[str, Array],
    pairs: Pairs,
    labels: Array,
    errors: Sequence[str | None],
    n_jobs: int | None,
    allowed: Array | None = None,
) -> Matches:
    """Run the pairwise experts on the shortlist, and fuse. `allowed` masks (probes, gallery)."""
    allowed = np.ones((len(errors), len(labels)), bool) if allowed is None else allowed
    distances = {name: np.where(allowed, values, np.nan) for name, values in first_stage.items()}
    first = fuse(model, distances, labels, len(errors))
    if not pairs:
        return Matches(first, distances, errors)
    listed = on_shortlist(first, model.preset.shortlist)
    for expert, (probes, gallery) in pairs.items():
        learned = model.learned.get(expert.name, {})
        distances |= expert.distances(probes, gallery, allowed & listed[:, labels], learned, n_jobs)
    second = np.where(listed, fuse(model, distances, labels, len(errors)), np.nan)
    return Matches(after_shortlist(second, first), distances, errors)


def normalized(model: Model, distances: Mapping[str, Array]) -> Array:
    """(experts, probes, gallery). With no training range, only the z score is possible."""
    normalize = NORMALIZERS[model.preset.normalizer]
    return np.array(
        [
            normalize(values, model.ranges[name]) if name in model.ranges else z_score(values)
            for name, values in distances.items()
        ]
    )


def fuse(model: Model, distances: Mapping[str, Array], labels: Array, probes: int) -> Array:
    weights = model.preset.weights
    heard = {name: values for name, values in distances.items() if weights[name]}
    if not heard:
        return np.full((probes, labels.max() + 1), np.inf)
    return model.preset.fusion(normalized(model, heard), labels, [weights[name] for name in heard])
