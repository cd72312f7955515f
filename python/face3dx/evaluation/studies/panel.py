"""The experts' distances over the folds of one protocol, ready for any rule and any subset."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from face3dx.arrays import Array
from face3dx.evaluation.statistics import Comparison
from face3dx.evaluation.studies.tables import Cell
from face3dx.evaluation.trial import Trial
from face3dx.fusion import Fusion
from face3dx.matching.matcher import normalized
from face3dx.selection import Ensemble
from face3dx.selection.search import Subset

Hits = list[Array]  # for each fold, whether each probe was named
COMPARISON_COLUMNS = ["Gain", "p over folds", "p over people"]


class Panel:
    """The experts named `aside` are scored alone, and take no part in any ensemble."""

    def __init__(self, trials: Sequence[Trial], aside: Iterable[str] = ()) -> None:
        self.trials = trials
        valid = [n for n in trials[0].experts if all(n in t.experts for t in trials)]
        self.alone = {name: [t.ranks(name) == 1 for t in trials] for name in valid}
        self.aside = {name: self.alone.pop(name) for name in aside if name in valid}
        self.names = list(self.alone)
        self.subjects = [trial.probe_subjects[trial.mated] for trial in trials]
        self._fusion: Fusion | None = None
        self._ensembles: list[Ensemble] = []

    @property
    def hits_alone(self) -> Array:
        """(experts, probes of all folds)"""
        return np.array([np.concatenate(hits) for hits in self.alone.values()])

    def best(self, names: Iterable[str] | None = None) -> str:
        return max(names or self.names, key=lambda name: np.concatenate(self.alone[name]).mean())

    def hits(self, fusion: Fusion, experts: Iterable[str] | None = None) -> Hits:
        if fusion != self._fusion:  # opinions are large, so only the last rule's are kept
            self._fusion, self._ensembles = fusion, []
            self._ensembles = [self._ensemble(trial, fusion) for trial in self.trials]
        chosen = [i for i, name in enumerate(self.names) if experts is None or name in experts]
        return [ensemble.hits(chosen) for ensemble in self._ensembles] if chosen else []

    def named(self, subset: Subset) -> list[str]:
        return [self.names[expert] for expert in subset]

    def held_out(self, fusion: Fusion, select: Callable[[Array], list[str]]) -> Hits:
        """Each half of the people, scored with the experts selected on the other half's probes."""
        subjects = np.concatenate(self.subjects)
        half = np.isin(subjects, list(dict.fromkeys(subjects))[::2])
        if half.all():
            return []
        first, second = (np.concatenate(self.hits(fusion, select(part))) for part in (~half, half))
        ends = np.cumsum([len(fold) for fold in self.subjects])
        return np.split(np.where(half, first, second), ends[:-1])

    def compared(self, first: Hits, second: Hits) -> list[Cell]:
        """The cells of COMPARISON_COLUMNS."""
        result = Comparison.of(first, second, self.subjects)
        return [
            Cell(result.gain, is_rate=True),
            Cell(result.p_over_folds),
            Cell(result.p_over_subjects),
        ]

    def _ensemble(self, trial: Trial, fusion: Fusion) -> Ensemble:
        distances = {name: trial.matches.experts[name][trial.mated] for name in self.names}
        genuine = trial.genuine[trial.mated]
        truth = np.where(genuine.any(axis=1), genuine.argmax(axis=1), -1)
        return Ensemble(normalized(trial.model, distances), truth, fusion, trial.labels)
