"""Comparing probes with a gallery's templates, and fusing the experts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array
from face3dx.experts import Templates
from face3dx.fusion import NORMALIZERS, class_distances, sum_rule
from face3dx.recognition.model import Model
from face3dx.recognition.preset import Description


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


def compare(
    model: Model,
    probes: Sequence[Description],
    gallery: Mapping[str, Templates],
    n_jobs: int | None,
) -> dict[str, Array]:
    templates = model.templates(probes)
    return {
        expert.name: expert.distances(templates[expert.name], gallery[expert.name], n_jobs)
        for expert in model.experts
    }


def fuse(model: Model, distances: Mapping[str, Array], labels: Array) -> Array:
    normalize = NORMALIZERS[model.preset.normalizer]
    normalized = np.array(
        [normalize(distances[expert.name], model.ranges[expert.name]) for expert in model.experts]
    )
    weights = [expert.weight for expert in model.experts]
    return sum_rule(class_distances(normalized, labels), weights)
