"""Closed-set identification, as a scikit-learn classifier of scans."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from face3dx.arrays import Array
from face3dx.errors import Face3dxError
from face3dx.experts import Expert, Templates
from face3dx.files import PathLike
from face3dx.fusion import nearest_class
from face3dx.recognition.batch import Failure, as_subjects
from face3dx.recognition.descriptions import AnyExpert, Description, describe_each, describe_scans
from face3dx.recognition.matching import Matches, match
from face3dx.recognition.model import Model, as_model
from face3dx.recognition.preset import Preset
from face3dx.recognition.presets import as_preset
from face3dx.recognition.training import learn
from face3dx.scans import ScanLike, as_sources
from face3dx.threads import one_blas_thread

BATCH = 48  # probes whose descriptions are held at a time


class UnfittedError(Face3dxError, NotFittedError):
    pass


class Recognizer(ClassifierMixin, BaseEstimator):
    """Names the nearest enrolled subject for each probe, even for a stranger.

    With a `model`, its preset is used. Whatever is not in a model is learned from the gallery.
    A scan that cannot be read or has no face is logged, and the rest go on.
    """

    def __init__(
        self,
        preset: str | Preset = "default",
        model: Model | PathLike | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.preset = preset
        self.model = model
        self.n_jobs = n_jobs

    def fit(self, scans: Iterable[ScanLike], subjects: Iterable[Any]) -> Self:
        """Enrol a gallery of scans or paths. `failures_` lists those that had to be left out."""
        given, sources = as_model(self.model), as_sources(scans)
        names = as_subjects(subjects, len(sources))
        preset = given.preset if given else as_preset(self.preset)
        average = given.average if given else preset.registration
        described = describe_scans(sources, preset.experts, average, self.n_jobs)
        enrolled = np.flatnonzero(described.usable)
        self.classes_, self.labels_ = np.unique(names[enrolled], return_inverse=True)
        self.classes_ = self.classes_.astype(
            subjects.dtype if isinstance(subjects, np.ndarray) else names.dtype
        )
        self.enrolled_, self.failures_ = described.usable, described.failures

        known = given or Model(preset, described.average, subjects=list(map(str, self.classes_)))
        model = self.model_ = learn(known, described, enrolled, names, self.n_jobs)
        with one_blas_thread():
            self.templates_ = {
                expert.name: expert.templates(
                    described.of(expert, enrolled), model.fitted[expert.name]
                )
                for expert in model.experts
            }
        self.surfaces_ = {e: e.templates(described.of(e, enrolled)) for e in preset.pairwise}
        return self

    def match(self, probes: Iterable[ScanLike]) -> Matches:
        """The fused distances, each expert's own, and why any probe failed."""
        parts = []
        for faces, errors in self._batches(probes):
            first_stage = {
                expert.name: expert.distances(
                    self._templates(expert, faces), self.templates_[expert.name], self.n_jobs
                )
                for expert in self.model_.experts
            }
            pairs = {
                expert: ([face.get(expert.source) for face in faces], gallery)
                for expert, gallery in self.surfaces_.items()
            }
            parts.append(match(self.model_, first_stage, pairs, self.labels_, errors, self.n_jobs))
        return Matches.joined(parts)

    def decision_function(self, probes: Iterable[ScanLike]) -> Array:
        """(probes, classes_) scores. Higher is more alike, and a failed probe gets -inf."""
        return -self.match(probes).fused

    def predict(self, probes: Iterable[ScanLike]) -> Array:
        """The nearest subject for each probe; None for a failed probe or a tie."""
        nearest = nearest_class(self.match(probes).fused)
        if (nearest >= 0).all():
            return self.classes_[nearest]
        return np.array([*self.classes_.tolist(), None], dtype=object)[nearest]

    def score(self, probes: Iterable[ScanLike], subjects: Iterable[Any]) -> float:
        """Rank-1, in which a failed probe and a tie count as wrong."""
        sources = as_sources(probes)
        return float(np.mean(as_subjects(subjects, len(sources)) == self.predict(sources)))

    def transform(self, probes: Iterable[ScanLike]) -> dict[str, Array]:
        """Each expert's templates, a row for each probe. The row is NaN where there is none."""
        parts = [
            {expert.name: self._templates(expert, faces) for expert in self.model_.experts}
            for faces, _ in self._batches(probes)
        ]
        return {
            name: np.concatenate([part[name].padded(enrolled.rows.shape[1:]) for part in parts])
            for name, enrolled in self.templates_.items()
            if len(enrolled.rows)
        }

    def _templates(self, expert: Expert, faces: list[Description]) -> Templates:
        descriptions = (face.get(expert.source) for face in faces)
        return expert.templates(descriptions, self.model_.fitted[expert.name])

    def _batches(
        self, probes: Iterable[ScanLike]
    ) -> Iterator[tuple[list[Description], list[str | None]]]:
        """At least one batch. A failed probe has an empty description."""
        if not hasattr(self, "model_"):
            raise UnfittedError("call fit with the gallery first")
        sources, model = as_sources(probes), self.model_
        experts: list[AnyExpert] = [*model.experts, *model.preset.pairwise]
        results = describe_each(sources, experts, model.average, "Matching", self.n_jobs)
        with one_blas_thread():
            for _ in range(len(sources) // BATCH + 1):
                batch = list(islice(results, BATCH))
                yield (
                    [{} if isinstance(result, Failure) else result for result in batch],
                    [result.message if isinstance(result, Failure) else None for result in batch],
                )
