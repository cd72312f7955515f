"""Closed-set identification, as a scikit-learn classifier of scans."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from face3dx.arrays import Array
from face3dx.errors import Face3dxError, InputError
from face3dx.fusion import nearest_class
from face3dx.recognition.batch import Failure, as_subjects, each_scan, read_and_locate
from face3dx.recognition.matching import Matches, compare, fuse
from face3dx.recognition.model import Model
from face3dx.recognition.preset import Description, Preset
from face3dx.recognition.presets import as_preset
from face3dx.recognition.training import describe_scans, learn
from face3dx.registration import align
from face3dx.scans import ScanLike, as_sources
from face3dx.threads import one_blas_thread

BATCH = 48  # probes whose descriptions are held at a time


class UnfittedError(Face3dxError, NotFittedError):
    pass


class Recognizer(ClassifierMixin, BaseEstimator):
    """Names the nearest enrolled subject for each probe, even for a stranger.

    With a `model`, its preset is used; without, one is learned from the gallery. A scan that
    cannot be read or has no face is logged, and the rest go on.
    """

    def __init__(
        self, preset: str | Preset = "default", model: Model | None = None, n_jobs: int | None = -1
    ) -> None:
        self.preset = preset
        self.model = model
        self.n_jobs = n_jobs

    def fit(self, scans: Iterable[ScanLike], subjects: Iterable[Any]) -> Self:
        """Enrol a gallery of scans or paths. `failures_` lists those that had to be left out."""
        if not isinstance(self.model, Model | None):
            raise InputError("model must be a Model, from train or load_model")
        sources = as_sources(scans)
        names = as_subjects(subjects, len(sources))
        preset = self.model.preset if self.model else as_preset(self.preset)
        average = self.model.average if self.model else None
        described = describe_scans(sources, preset, average, self.n_jobs)
        self.model_ = self.model or learn(preset, described, names, self.n_jobs)
        self.classes_, self.labels_ = np.unique(names[described.usable], return_inverse=True)
        self.failures_ = described.failures
        with one_blas_thread():
            self.templates_ = self.model_.templates(described.descriptions)
        return self

    def match(self, probes: Iterable[ScanLike]) -> Matches:
        """The fused distances, each expert's own, and why any probe failed."""
        parts = []
        for descriptions, errors in self._batches(probes):
            distances = compare(self.model_, descriptions, self.templates_, self.n_jobs)
            parts.append(Matches(fuse(self.model_, distances, self.labels_), distances, errors))
        return Matches.joined(parts)

    def decision_function(self, probes: Iterable[ScanLike]) -> Array:
        """(probes, classes_) scores. Higher is more alike, and a failed probe gets -inf."""
        return -self.match(probes).fused

    def predict(self, probes: Iterable[ScanLike]) -> Array:
        """The nearest subject for each probe; None for a failed probe or a tie."""
        return self.nearest_subjects(self.match(probes).fused)

    def nearest_subjects(self, distances: Array) -> Array:
        """As `predict`, from (probes, classes_) distances."""
        return np.array([*self.classes_.tolist(), None], dtype=object)[nearest_class(distances)]

    def score(self, probes: Iterable[ScanLike], subjects: Iterable[Any]) -> float:
        """Rank-1, in which a failed probe and a tie count as wrong."""
        sources = as_sources(probes)
        return float(np.mean(as_subjects(subjects, len(sources)) == self.predict(sources)))

    def transform(self, probes: Iterable[ScanLike]) -> dict[str, Array]:
        """Each expert's templates, a row for each probe. The row is NaN where there is none."""
        parts = [self.model_.templates(batch) for batch, _ in self._batches(probes)]
        return {
            name: np.concatenate([part[name].padded(enrolled.rows.shape[1:]) for part in parts])
            for name, enrolled in self.templates_.items()
            if len(enrolled.rows)
        }

    def _batches(
        self, probes: Iterable[ScanLike]
    ) -> Iterator[tuple[list[Description], list[str | None]]]:
        """At least one batch. A failed probe has an empty description."""
        if not hasattr(self, "model_"):
            raise UnfittedError("call fit with the gallery first")
        sources, model = as_sources(probes), self.model_

        def describe(source: ScanLike) -> Description:
            return model.preset.describe(align(read_and_locate(source), model.average))

        results = each_scan(describe, sources, "Matching", self.n_jobs)
        with one_blas_thread():
            for _ in range(len(sources) // BATCH + 1):
                batch = list(islice(results, BATCH))
                yield (
                    [{} if isinstance(result, Failure) else result for result in batch],
                    [result.message if isinstance(result, Failure) else None for result in batch],
                )
