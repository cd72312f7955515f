"""What other rules, and fewer experts, would have made of the same distances."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from face3dx.arrays import Array
from face3dx.evaluation.metrics import ranks
from face3dx.evaluation.trial import Trial
from face3dx.fusion import Fusion, on_shortlist
from face3dx.matching.matcher import normalized
from face3dx.selection import clusters, diversity_map, error_correlation

RULES = ("EVIDENCE", "SUM", "PROD", "MEDIAN", "MIN", "MAX", "BORDA", "PLUR", "MOD-PLUR", "HC")
MOST_FUSED = 2**21  # distances at a time


class Selection(TypedDict):
    """Figures 9 and 10 of the 2008 paper."""

    experts: list[str]
    error_correlation: list[list[float]]
    diversity_map: list[list[float]]
    clusters: list[int]
    best_n_rule: str
    best_n: list[float]  # the rank-1 of the best expert, of the best two, and so on
    best_first: list[str]  # the order in which they join


def selection_of(names: list[str], hits: Array, rule: str, best_n: list[float]) -> Selection:
    """From the (experts, probes) `hits` of each expert alone."""
    return {
        "experts": names,
        "error_correlation": error_correlation(hits).tolist(),
        "diversity_map": diversity_map(hits).tolist(),
        "clusters": clusters(hits).tolist(),
        "best_n_rule": rule,
        "best_n": best_n,
        "best_first": [names[expert] for expert in _best_first(hits)],
    }


def preset_selection(trials: Sequence[Trial]) -> Selection | None:
    """Under the preset's own rule and weights. None if no expert took part in every fold."""
    preset = trials[0].model.preset
    if not (names := _fused_experts(trials)):
        return None
    hits = np.array([np.concatenate([t.ranks(name) == 1 for t in trials]) for name in names])
    places = np.argsort(_best_first(hits))
    weights = [(places <= n) * [preset.weights[name] for name in names] for n in range(len(names))]
    return selection_of(names, hits, preset.rule.rule, _rank1(trials, names, preset.rule, weights))


def by_rule(trials: Sequence[Trial]) -> dict[str, float]:
    """Rank-1 with equal weights, under each rule that suits the preset's normaliser."""
    names, model = _fused_experts(trials), trials[0].model
    if len(names) < 2:
        return {}
    # A product needs distances from 0 to 1, and evidence needs z scores.
    ranged = model.preset.normalizer == "min-max" and model.ranges.keys() >= set(names)
    return {
        rule: _rank1(trials, names, Fusion(rule), [np.ones(len(names))])[0]
        for rule in RULES
        if rule != ("EVIDENCE" if ranged else "PROD")
    }


def _best_first(hits: Array) -> Array:
    return np.argsort(-hits.mean(axis=1), kind="stable")


def _fused_experts(trials: Sequence[Trial]) -> list[str]:
    """The experts that have a weight and an opinion in every fold."""
    preset = trials[0].model.preset
    valid = set.intersection(*(set(trial.experts) for trial in trials))
    return [name for name, weight in preset.weights.items() if weight and name in valid]


def shortlisted(trials: Sequence[Trial]) -> bool:
    """Whether the pairwise experts saw only some of the candidates."""
    preset, candidates = trials[0].model.preset, max(len(trial.candidates) for trial in trials)
    return bool(preset.pairwise) and (preset.shortlist or candidates) < candidates


def _rank1(
    trials: Sequence[Trial], names: list[str], fusion: Fusion, weights: list[Array]
) -> list[float]:
    """For each list of weights, the mean over the folds. A shortlist stays as it was drawn up."""
    rates = np.zeros(len(weights))
    size = trials[0].model.preset.shortlist if shortlisted(trials) else None
    for trial in trials:
        mated = np.flatnonzero(trial.mated)
        parts = len(mated) * len(trial.labels) * len(names) // MOST_FUSED + 1
        for rows in np.array_split(mated, min(parts, len(mated))):
            distances = {name: trial.matches.experts[name][rows] for name in names}
            opinions = fusion.opinions(normalized(trial.model, distances), trial.labels)
            listed = on_shortlist(trial.fused[rows], size)
            pooled = (np.where(listed, fusion.pool(opinions, these), np.inf) for these in weights)
            places = np.array([ranks(again, trial.genuine[rows]) for again in pooled])
            rates += np.equal(places, 1).sum(axis=1) / len(mated)
    return (rates / len(trials)).tolist()
